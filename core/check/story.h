/* Telling a shrunk schedule in words. */
#ifndef BRAID_CHECK_STORY_H
#define BRAID_CHECK_STORY_H

#include "check/trial.h"
#include "explore/shrink.h"

typedef struct Story {
  Text sentence;        /* such as "pass 'a' on ... ran while the pipeline on ... was under way" */
  Text steps;           /* a line for each move */
  const Culprit *scene; /* where to point; may be null */
} Story;

/* `census` is the detailed trial that the shrinker's census is from. The texts are for free(). */
Story braid__tell_story(const Trial *census, const Shrinker *shrinker, const Schedule *schedule);

#endif
