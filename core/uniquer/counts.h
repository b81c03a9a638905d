#ifndef BRAID_UNIQUER_COUNTS_H
#define BRAID_UNIQUER_COUNTS_H

#include "braid/uniquer.h"

/* For slow paths only: every thread writes the same counters. */
void braid__uniquer_note(BraidUniquerEvent event);

#endif
