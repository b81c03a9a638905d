/* Turns a profile's list of spans into its tree. */
#ifndef BRAID_PROF_TREE_H
#define BRAID_PROF_TREE_H

#include "model/profile.h"

/* Sorts and links the spans, measures their work and charges it. Returns false if the tree is too
 * deep to walk. */
bool tree_build(Profile *profile);

#endif
