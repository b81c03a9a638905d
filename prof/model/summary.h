/* The tables of a profile: time by pass, by function and by worker. */
#ifndef BRAID_PROF_SUMMARY_H
#define BRAID_PROF_SUMMARY_H

#include "model/profile.h"

typedef struct Entry {
  Name pass, function; /* 0 for the one that the table does not tell apart */
  uint64_t ns;
  uint64_t runs; /* how many spans bear the pass's name */
  Name why_whole;
  bool is_split;
  uint64_t ops_before, ops_after; /* summed over a pass's runs; 0 if they were not counted */
} Entry;

/* The costliest entry comes first. */
typedef BRAID_ARRAY(Entry) Table;

/* Merges all the entries that have the same key, and ranks the rest. */
void table_total(Table *table);

typedef struct WorkerUse {
  unsigned thread;
  uint64_t busy_ns, tasks;
  uint64_t from_others; /* tasks that another thread spawned */
  uint64_t counts[NUM_COUNTS];
} WorkerUse;

typedef struct Summary {
  Table passes;                   /* sums to the work */
  Table functions;                /* leaves out work on no function */
  Table critical;                 /* by pass and function; sums to the span */
  Table decisions;                /* passes on a module, by why they ran whole, or 0 if split */
  BRAID_ARRAY(WorkerUse) workers; /* every worker, started or not, and then any guests */
  uint64_t peak_bytes;            /* the highest sample of allocated memory; 0 if there is none */
} Summary;

Summary summarize(const Profile *profile);
void summary_destroy(Summary *summary);

#endif
