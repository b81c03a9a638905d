/* Sleeping, waking and joining: sched/runtime/sleep.c and group.c.
 *
 * Covers   Announce, look again, then cancel or commit; a cancel that passes its wake-up on; the
 *          choice of whom to wake; workers that start on demand; joins that run only descendants;
 *          counting in `local` and `remote`, with streaks and with groups that are reused; and
 *          stopping. There is one step for each access to `idle`, `state`, `waits_for`, `remote`
 *          and `stopping`. A lost wake-up shows as a deadlock, Spin's "invalid end state".
 * Bounds   Three workers, of which any may have yet to start. They run one of these programs:
 *            MEETING   Two tasks wait for each other, and their spawner for both before it joins.
 *                      So each task must wake a worker of its own.
 *            NESTED    Two tasks each take the same lock and, holding it, join a group of one task.
 *            HANDOVER  A joiner holds a lock. Its task spawns a sibling, which it waits for, and a
 *                      task of another group, which needs the lock.
 * Omits    Weak memory: Spin is sequentially consistent, as these accesses are in the C. The policy
 *          and the inbox are one set, from which a worker takes any task that it may run, in one
 *          step; so no task is dealt to one worker, or lies hidden under another in a deque. The
 *          futex is taken to work. Also guests, shared groups, standby workers, make's tokens,
 *          threads that fail to start, and polling, which only repeats a look.
 *
 * Each BUG_ macro plants a mistake that the search must find. */
#include "promise.pml"

PROMISE(join_is_complete); /* a join returns only when its group's tasks have finished */
PROMISE(idle_is_counted);  /* `idle` never understates, and is exact when all is quiet */

#define WORKERS 3
#define TASKS 3
#define self _pid

/* Groups and tasks count from 1, and 0 is null. Worker 0 opens MAIN and OTHER outside any task.
 * Each worker has one more group, which it opens, and so reuses, in the tasks of MAIN. */
#define MAIN 1
#define OTHER 2
#define inner_of(worker) (3 + (worker))
#define GROUPS (3 + WORKERS)
#define owner(group) ((group) <= OTHER -> 0 : (group) - inner_of(0))
#define descends(group, ancestor) ((group) > OTHER && (ancestor) == MAIN)
#define is_within(group, within) (!(within) || (group) == (within) || descends(group, within))
#define is_idle(group) (local_count[group] + remote_count[group] == 0)

mtype = { AWAKE, ASLEEP, UNSTARTED };
mtype state[WORKERS] = UNSTARTED;
byte waits_for[WORKERS];
byte idle = WORKERS - 1;
bool stopping;

short local_count[GROUPS], remote_count[GROUPS];
byte group_of[1 + TASKS];
bool is_ready[1 + TASKS];
byte unfinished[GROUPS]; /* for the promises only */

/* sleep.c */

inline claim(worker, from) {
  if
  :: atomic { state[worker] == from -> state[worker] = AWAKE }
     atomic { promise(idle_is_counted, idle > 0); idle--; claimed = true }
  :: state[worker] != from -> claimed = false
  fi
}

#define UNFIT 0
#define FIT_UNSTARTED 1
#ifdef BUG_FREE_WORKER_FIRST
#define FIT_FREE 5
#else
#define FIT_FREE 2
#endif
#define FIT_JOINS_ANCESTOR 3
#define FIT_JOINS_GROUP 4
#define sleeper_fitness(within, group)      \
  (!(within) -> FIT_FREE :                  \
   ((within) == (group) -> FIT_JOINS_GROUP : \
    (descends(group, within) -> FIT_JOINS_ANCESTOR : UNFIT)))

inline consider(fitness) {
  if
  :: fitness > best_fitness -> best = other; best_fitness = fitness
  :: else
  fi;
  other++
}

inline wake_for(group) {
  do
  :: d_step { other < WORKERS && state[other] == AWAKE -> other++ }
  :: d_step { other < WORKERS && state[other] == UNSTARTED -> consider(FIT_UNSTARTED) }
  :: other < WORKERS && state[other] == ASLEEP ->
     d_step { consider(sleeper_fitness(waits_for[other], group)) }
  :: other == WORKERS && best_fitness == UNFIT -> other = 0; break
  :: other == WORKERS && best_fitness != UNFIT ->
     claim(best, (best_fitness == FIT_UNSTARTED -> UNSTARTED : ASLEEP));
     other = 0; best = 0; best_fitness = UNFIT;
     if
     :: claimed -> claimed = false; break
     :: else
     fi
  od
}

inline wake_joiners(group) {
  if
  :: idle == 0
  :: else ->
     for (other : 0 .. WORKERS - 1) {
       if
       :: state[other] == ASLEEP ->
          if
          :: waits_for[other] == group -> claim(other, ASLEEP); claimed = false
          :: else
          fi
       :: else
       fi
     }
     other = 0
  fi
}

inline announce(within) {
#ifdef BUG_IDLE_RAISED_LATE
  waits_for[self] = within;
  state[self] = ASLEEP;
  idle++
#else
  idle++;
  waits_for[self] = within;
  state[self] = ASLEEP
#endif
}

inline cancel() {
  claim(self, ASLEEP);
  if
#ifndef BUG_CANCEL_KEEPS_WAKE
  :: !claimed -> wake_for(0)
#endif
  :: else -> claimed = false
  fi
}

/* group.c */

inline count_in(group, amount) {
  if
  :: owner(group) == self -> local_count[group] = local_count[group] + amount
  :: else -> remote_count[group] = remote_count[group] + amount
  fi
}

inline publish(task, group) {
  d_step { group_of[task] = group; is_ready[task] = true; unfinished[group]++ }
}

inline spawn(task, group) {
#ifdef BUG_COUNTED_AFTER_PUSH
  publish(task, group);
  d_step { count_in(group, 1) }
#else
  d_step { count_in(group, 1) }
  publish(task, group);
#endif
  if
  :: idle > 0 -> wake_for(group)
  :: else
  fi
}

inline count_off(group, finished) {
  d_step {
    count_in(group, -finished);
    was_last = owner(group) != self && remote_count[group] == 0
  }
  if
  :: was_last -> was_last = false; wake_joiners(group)
  :: else
  fi
}

#ifdef BUG_JOIN_RUNS_ANYTHING
#define may_take(task, within) is_ready[task]
#else
#define may_take(task, within) (is_ready[task] && is_within(group_of[task], within))
#endif

inline find_task(task, within) {
  atomic {
    if
    :: may_take(1, within) -> task = 1
    :: may_take(2, within) -> task = 2
    :: may_take(3, within) -> task = 3
    :: else -> task = 0
    fi;
    is_ready[task] = false
  }
}

#define should_return(group) (group -> is_idle(group) : stopping)

inline await_task(task, group) {
  do
  :: should_return(group) -> break
  :: else ->
     find_task(task, group);
     if
     :: task -> break
     :: else
     fi;
#ifndef BUG_LOCAL_COUNT_KEPT
     if
     :: group ->
        d_step {
          remote_count[group] = remote_count[group] + local_count[group];
          local_count[group] = 0
        }
     :: else
     fi;
#endif
     announce(group);
     if
     :: should_return(group) -> cancel(); break
     :: else
     fi;
#ifndef BUG_NO_SECOND_LOOK
     find_task(task, group);
#endif
     if
     :: task -> cancel(); break
     :: else -> state[self] != ASLEEP
     fi
  od
}

/* The first look of the C's `help` is the same as that of await_task. Promela has no recursion, so
 * each level of nesting has its own `task`, and passes in the statement that runs it. */
#define join(group, task, execute)                                                       \
  do                                                                                     \
  :: await_task(task, group);                                                            \
     if                                                                                  \
     :: task -> execute; finish(task); count_off(group_of[task], 1); task = 0            \
     :: else -> break                                                                    \
     fi                                                                                  \
  od;                                                                                    \
  promise(join_is_complete, unfinished[group] == 0)

#define finish(task) unfinished[group_of[task]]--

/* The programs. */

bool is_locked;
byte arrived;

inline lock() { atomic { !is_locked -> is_locked = true } }
inline unlock() { is_locked = false }

#if defined(MEETING)
inline run_task(task) { arrived++; arrived == 2 }

inline run_main() {
  spawn(1, MAIN);
  spawn(2, MAIN);
  arrived == 2;
  join(MAIN, outer_task, run_task(outer_task))
}
#elif defined(NESTED)
/* The lock keeps the two inner tasks apart, so both can be task 3. */
#define takes_lock(task) ((task) != 3)

/* A task that takes the lock here never gets it, since the join under it has it. */
inline run_under_lock(task) {
  if
  :: takes_lock(task) -> lock()
  :: else
  fi
}

inline run_task(task) {
  if
  :: takes_lock(task) ->
     task = 1; /* the two are alike, and forgetting which is which saves states */
     lock();
     spawn(3, inner_of(self));
     join(inner_of(self), inner_task, run_under_lock(inner_task));
     unlock()
  :: else
  fi
}

inline run_main() {
  spawn(1, MAIN);
  spawn(2, MAIN);
  join(MAIN, outer_task, run_task(outer_task))
}
#elif defined(HANDOVER)
inline run_task(task) {
  if
  :: task == 1 -> spawn(2, MAIN); spawn(3, OTHER); arrived
  :: task == 2 -> arrived++
  :: task == 3 -> lock(); unlock()
  fi
}

inline run_main() {
  lock();
  spawn(1, MAIN);
  join(MAIN, outer_task, run_task(outer_task));
  unlock();
  join(OTHER, outer_task, run_task(outer_task))
}
#else
#error Define MEETING, NESTED or HANDOVER.
#endif

/* braid__serve */
inline serve(task) {
  do
  :: if
     :: !task -> await_task(task, 0)
     :: else
     fi;
     if
     :: task -> streak_group = group_of[task]
     :: else -> break
     fi;
     do
     :: task && group_of[task] == streak_group ->
        run_task(task); finish(task); streak++; find_task(task, 0)
     :: else -> break
     od;
     count_off(streak_group, streak);
     streak_group = 0; streak = 0
  od
}

/* As earlier work may have done. */
inline maybe_start(worker) {
  if
  :: state[worker] = AWAKE; idle--
  :: true
  fi
}

#define is_counted(worker) (state[worker] != AWAKE)

active [WORKERS] proctype worker() {
  byte outer_task, inner_task, streak_group, streak, other, best, best_fitness;
  bool claimed, was_last;
  if
  :: self == 0 ->
     atomic { state[self] = AWAKE; maybe_start(1); maybe_start(2) }
     run_main();
     stopping = true;
     wake_joiners(0);
     timeout -> promise(idle_is_counted, idle == is_counted(1) + is_counted(2))
  :: else ->
end_unstarted:
     state[self] == AWAKE;
     serve(outer_task)
  fi
}
