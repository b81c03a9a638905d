#include "split/rounds.h"

#include "support/memory.h"

/* MLIR's passes stop at ten rounds, and run the driver once or twice. */
enum { MAX_DRIVERS = 4, MAX_ROUNDS = 15 };

/* Stands for every round past those limits. No shard reports it, so it must not be needed. */
static const RoundSet beyond = (RoundSet)1 << (MAX_DRIVERS * MAX_ROUNDS);

typedef struct Follower {
  MlirOperation shard;
  Rounds rounds;
  size_t num_drivers, num_rounds; /* so far, and of the last driver */
  RoundSet forced;                /* the last round, if it was forced to go on */
  Digest digest;                  /* after that round */
} Follower;

static BRAID_THREAD_LOCAL Follower *current;

/* A driver that was forced past its last round believes that it has not converged. */
static void end_driver(Follower *follower) {
  follower->rounds.needed |= follower->forced;
  follower->forced = 0;
  follower->num_rounds = 0;
}

static RoundSet next_round(Follower *follower) {
  size_t driver = follower->num_drivers - 1, round = follower->num_rounds++;
  return driver < MAX_DRIVERS && round < MAX_ROUNDS ? (RoundSet)1 << (driver * MAX_ROUNDS + round)
                                                    : beyond;
}

void braid__follow_round(MlirOperation op, bool *continues, void (*run)(void *), void *data) {
  Follower *follower = current;
  if (!follower || !mlirOperationEqual(op, follower->shard)) {
    run(data);
    return;
  }
  if (!*continues) {
    end_driver(follower);
    follower->num_drivers++;
  }
  RoundSet round = next_round(follower);
  Digest before = follower->forced ? follower->digest : braid__digest(op, DIGEST_NESTED, NULL);
  run(data);
  bool has_changed =
      *continues || (follower->digest = braid__digest(op, DIGEST_NESTED, NULL)) != before;
  if (has_changed)
    follower->rounds.needed |= follower->forced;
  follower->forced = has_changed && !*continues ? round : 0;
  if (*continues)
    follower->rounds.reported |= round & ~beyond;
  else
    *continues = has_changed && round != beyond;
}

Rounds braid__follow_rounds(MlirOperation shard, void (*run_pass)(void *), void *data) {
  Follower *outer = current, follower = {.shard = shard};
  current = &follower;
  run_pass(data);
  current = outer;
  end_driver(&follower);
  return follower.rounds;
}
