/* A trace in memory, as the tree of what ran on behalf of what.
 *
 * A span's children are the spans directly inside it on its thread. A join is the exception: its
 * children are its group's tasks, wherever they ran. The tree thus says nothing of the schedule.
 *
 *   work      time in a span that no child covers; a join has none
 *   span      in "work and span": the critical path, or the time on unlimited workers
 *   pass      what work is charged to: a pass, or a phase, analysis or job by its name
 *   function  the symbol that work is charged to, as "outer::inner" if symbols nest */
#ifndef BRAID_PROF_PROFILE_H
#define BRAID_PROF_PROFILE_H

#include "braid/calibration.h"
#include "braid/scheduler.h"
#include "model/names.h"
#include "model/pace.h"
#include "support/problem.h"
#include "trace/counts.h"

typedef enum SpanKind {
  SPAN_OTHER, /* any category that has no meaning to the analysis */
  SPAN_PHASE,
  SPAN_PASS,
  SPAN_VERIFY,
  SPAN_BOOKKEEPING, /* a pipeline or stage */
  SPAN_JOB,         /* a job or a step of one that may wait for a tool, or a call of a driver */
  SPAN_TASK,
  SPAN_JOIN,
  SPAN_SLEEP,
} SpanKind;

typedef struct Span {
  uint64_t start_ns, end_ns;
  uint64_t cpu_ns;      /* of its thread meanwhile; 0 if that is not known */
  uint64_t self_ns;     /* its own work */
  uint64_t work_ns;     /* with that of its descendants */
  uint64_t critical_ns; /* how much of its own work lies on the critical path */
  uint64_t path_ns;     /* the longest chain of work within it */
  uint64_t id, group, cost;
  uint64_t ops_before, ops_after;   /* of a pass; 0 if they were not counted */
  uint64_t children, largest_child; /* that serial work could be spread over, and that one's ops */
  struct Span *first_child, *next_sibling; /* by time; a join's by source order */
  Name category, name, op, symbol;
  Name pass, function;
  uint32_t shards;        /* of a pass that was split */
  uint32_t identity;      /* of a task: its index in the profile's table, where 0 is unknown */
  Name sizes;             /* and how it was cut */
  Name why_whole;         /* of a pass on a module that was not split */
  Name split_by;          /* and the flag, without its dashes, that would split it */
  Name before;            /* of a giant function: the pass before which to outline it */
  Name declare, limit;    /* what would make it parallel, or why nothing would */
  unsigned thread, depth; /* the depth is that on the thread, from 0 */
  SpanKind kind;
  bool is_shared, is_stolen, failed;
  bool is_outside; /* a phase of an attached program in which no pass manager ran */
} Span;

#define EACH_CHILD(child, parent) \
  for (Span *child = (parent)->first_child; child; child = child->next_sibling)

/* A span's own work lies in the gaps between its children. `cursor` begins at the span's start. */
static inline uint64_t span_gap_before(const Span *child, uint64_t *cursor) {
  uint64_t gap = child->start_ns > *cursor ? child->start_ns - *cursor : 0;
  *cursor = BRAID_MAX(*cursor, child->end_ns);
  return gap;
}

static inline uint64_t span_gap_at_end(const Span *span, uint64_t cursor) {
  return span->end_ns > cursor ? span->end_ns - cursor : 0;
}

/* Both ends are task ids. */
typedef struct Edge {
  uint64_t before, after;
} Edge;

/* Its texts belong to the profile's names. */
typedef struct Identity {
  uint64_t key;
  BraidTaskInfo info;
} Identity;

typedef struct ThreadCounts {
  unsigned thread;
  uint64_t of[NUM_COUNTS];
} ThreadCounts;

typedef struct MemorySample {
  uint64_t time_ns, bytes;
} MemorySample;

typedef struct Profile {
  Names names;
  BRAID_ARRAY(MemorySample) memory; /* in no order; none without jemalloc */
  BRAID_ARRAY(Span) spans;          /* by thread, then by time, outer first */
  BRAID_ARRAY(Edge) edges;          /* by `before` */
  BRAID_ARRAY(ThreadCounts) counts; /* none in a trace of the first release */
  BRAID_ARRAY(Identity) identities;
  Pace pace;
  Span root; /* thread 0, from the start to the end of the run */

  /* Of an attached program. */
  Name program, file;
  uint64_t outside_ns; /* the wall time outside MLIR's passes */
  uint64_t process;    /* its "pid" in a build, like the next */
  uint64_t offset_ns;  /* when it began; its own times count from then */

  Name command, policy, order, topology, uniquer;
  Name input, pipeline; /* these, and `width`, are for a replay */
  unsigned workers, cpus, width;
  BraidCalibration calibration; /* its `cores` is 0 if the trace has none */
  uint64_t dropped_events;
  uint64_t uniquer_retries, uniquer_waits, uniquer_growths;
  bool failed, is_interrupted, is_cut_off, is_simulated;
  bool is_workflow; /* it is from a file in WfFormat, as if one worker had run that */
  uint64_t grain;
  double cpu_share; /* of the wall time of passes and tasks that waited for nothing; 1 if that is
                       not known */
  Name race, race_steps, race_schedule; /* of a check of determinism that failed */
} Profile;

/* What a trace holds: a profile for each process, and at least one, the slowest first. */
typedef BRAID_ARRAY(Profile) Build;

/* The build must be destroyed even after a problem. */
BRAID_MUST_USE Problem build_load(Build *build, const char *path);
void build_destroy(Build *build);

/* Returns the profile with another calibration. The copy owns only its `pace`. */
Profile profile_calibrated(const Profile *profile, const BraidCalibration *calibration);

/* Whether the workers were kept off their CPUs so much that the trace's times mislead. Below that
 * share they are off by more than the simulator's own error. */
static inline bool profile_shows_load(const Profile *profile) { return profile->cpu_share < 0.85; }

static inline const char *profile_text(const Profile *profile, Name name) {
  return names_text(&profile->names, name);
}

/* Returns, for free(), each span's parent in the tree: its index plus one, or 0 for none. */
size_t *profile_parents(const Profile *profile);

/* The group of a join, as a loop: its tasks in source order, and its edges, by `before`, as
 * indices of those. */
typedef struct Loop {
  BRAID_ARRAY(Span *) tasks;
  BRAID_ARRAY(BraidEdge) edges;
} Loop;

Loop profile_loop(const Profile *profile, const Span *join);
void loop_destroy(Loop *loop);

#endif
