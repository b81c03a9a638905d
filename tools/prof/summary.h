/* The tables of a profile: time by pass, by function and by worker. */
#ifndef BRAID_PROF_SUMMARY_H
#define BRAID_PROF_SUMMARY_H

#include "profile.h"

typedef struct Entry {
  Name pass, function; /* 0 for the one that the table does not tell apart */
  uint64_t ns;
  uint64_t runs; /* how many spans bear the pass's name */
  Name why_whole;
} Entry;

/* The costliest entry comes first. */
typedef BRAID_ARRAY(Entry) Table;

typedef struct WorkerUse {
  unsigned thread;
  uint64_t busy_ns, tasks, steals;
} WorkerUse;

typedef struct Summary {
  Table passes;                   /* sums to the work */
  Table functions;                /* leaves out work on no function */
  Table critical;                 /* by pass and function; sums to the span */
  Table module_passes;            /* the own work of passes that ran whole on a module */
  Table decisions;                /* passes on a module, by why they ran whole, or 0 if split */
  BRAID_ARRAY(WorkerUse) workers; /* every worker, started or not, and then any guests */
} Summary;

Summary summarize(const Profile *profile);
void summary_destroy(Summary *summary);

#endif
