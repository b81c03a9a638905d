"""braid-sweep: times one pipeline on some inputs under many schedules."""
