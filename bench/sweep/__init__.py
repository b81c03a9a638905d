"""scripts/sweep: times one pipeline on one input under many schedules."""
