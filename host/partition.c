/* A part must see the bodies that LLVM would have inlined, and little else, since each body that it
 * sees is optimized again. So:
 *
 *   1. Symbols that cannot be apart form a cluster.
 *   2. A local symbol joins the cluster that has all of its users, unless that would get too large.
 *      LLVM inlines a function with one caller almost whatever its size.
 *   3. The clusters are dealt out in the module's order, which keeps neighbours together. One that
 *      is small and can be discarded is left for the first part that needs it.
 *   4. Each part gets what its members name: a copy of a tiny symbol, an import of a small one,
 *      and a declaration of any other. */
#include "partition.h"

/* Sizes are in instructions, before optimization and after inlining. */
enum {
  /* Smaller parts repeat more work; larger ones leave workers idle. */
  PART_SIZE = 5000,
  MAX_DEFAULT_PARTS = 64,
  /* LLVM inlines up to about 50 optimized instructions, and more if constant arguments fold some
   * away. Importing less makes the code slower, and more makes the compile slower. */
  MAX_IMPORT_SIZE = 300,
  /* A function this small is nearly always inlined, so that no copy of it is left. */
  MAX_COPY_SIZE = 80,
  MAX_COPY_BYTES = 256,
  /* A function that is never inlined loses nothing in a part of its own, so it counts for more. */
  NO_INLINE_SIZE = 1000,
  /* A global's bytes cost as much as one instruction, unless they are data. */
  BYTES_PER_INSTRUCTION = 2000,
  NO_PART = -1,
};

typedef struct Node {
  uint64_t size; /* with what is inlined into it; 0 until that is known */
  bool is_only_called;
  struct Node *leader; /* towards that of its cluster */
  struct Node *next;   /* in its cluster, in a ring */

  /* Of a leader. */
  uint64_t cluster_size;
  bool is_kept; /* some member must be emitted, or is not small */
  int part;

  Role role; /* in the part at hand */
} Node;

typedef struct Planner {
  Partition result;
  Symbol *symbols;
  Node *nodes;
  size_t count;
  bool inlines;
  Node first;                  /* what belongs to the first part is in its cluster */
  BRAID_ARRAY(size_t) members; /* of the part at hand */
} Planner;

static Node *node_of(const Planner *planner, const Symbol *symbol) {
  return &planner->nodes[symbol - planner->symbols];
}

static bool is_definition(const Symbol *symbol) {
  return symbol->kind <= SYMBOL_ALIAS || symbol->kind == SYMBOL_OTHER;
}

static bool is_discardable(const Symbol *symbol) {
  return symbol->linkage >= LINKAGE_LOCAL && !symbol->is_named_in_assembly;
}

static bool may_be_seen(const Symbol *symbol) {
  return !symbol->is_unique && !symbol->belongs_first && symbol->linkage != LINKAGE_INTERPOSABLE;
}

static bool is_inlined(const Planner *planner, const Symbol *symbol) {
  uint64_t size = node_of(planner, symbol)->size;
  return symbol->kind == SYMBOL_FUNCTION && may_be_seen(symbol) && !symbol->never_inlines &&
         (symbol->always_inlines || (planner->inlines && size <= MAX_IMPORT_SIZE));
}

/* Callees come first, as in LLVM's inliner. A chain of calls can be too long to recurse on. */
static void find_sizes(Planner *planner) {
  typedef struct Visit {
    const Symbol *symbol;
    size_t next_use;
    uint64_t size;
  } Visit;
  BRAID_ARRAY(Visit) stack = {0};
  for (const Symbol *root = planner->symbols; root < planner->symbols + planner->count; root++) {
    if (!node_of(planner, root)->size)
      BRAID_PUSH(stack, (Visit){.symbol = root});
    while (stack.count > 0) {
      Visit *top = &stack.items[stack.count - 1];
      const Symbol *symbol = top->symbol;
      uint64_t bytes = symbol->bytes - symbol->data.size;
      uint64_t least =
          symbol->kind == SYMBOL_FUNCTION && symbol->never_inlines ? NO_INLINE_SIZE : 1;
      node_of(planner, symbol)->size =
          least + symbol->size + bytes / BYTES_PER_INSTRUCTION + top->size;
      if (top->next_use == symbol->uses.count) {
        stack.count--;
        continue;
      }
      Use use = symbol->uses.items[top->next_use];
      if (use.is_call && !node_of(planner, use.symbol)->size) {
        BRAID_PUSH(stack, (Visit){.symbol = use.symbol});
        continue;
      }
      if (use.is_call && use.symbol != symbol && is_inlined(planner, use.symbol))
        top->size += BRAID_MIN(node_of(planner, use.symbol)->size, PART_SIZE) / 2;
      top->next_use++;
    }
  }
  free(stack.items);
}

/* Clusters */

static Node *leader_of(Node *node) {
  while (node->leader != node)
    node = node->leader = node->leader->leader;
  return node;
}

/* The user's leader leads both, unless the other belongs to the first part. */
static void merge(Node *user, Node *used) {
  user = leader_of(user);
  used = leader_of(used);
  if (user == used)
    return;
  if (used->part == 0) {
    merge(used, user);
    return;
  }
  Node *after_user = user->next;
  user->next = used->next;
  used->next = after_user;
  used->leader = user;
  user->cluster_size += used->cluster_size;
  user->is_kept |= used->is_kept;
}

static bool is_small(const Planner *planner, const Symbol *symbol) {
  return symbol->kind == SYMBOL_FUNCTION ? is_inlined(planner, symbol)
                                         : node_of(planner, symbol)->size <= MAX_IMPORT_SIZE;
}

static void tie_symbols(Planner *planner) {
  for (Symbol *symbol = planner->symbols; symbol < planner->symbols + planner->count; symbol++) {
    Node *node = node_of(planner, symbol);
    BRAID_EACH (use, symbol->uses) {
      Symbol *used = use->symbol;
      node_of(planner, used)->is_only_called &= use->is_call;
      /* Assembly may define what the module only declares. */
      if (used->kind == SYMBOL_OTHER ||
          (used->kind == SYMBOL_TEMPLATE && used->is_named_in_assembly))
        symbol->belongs_first = true;
      else if (used->kind == SYMBOL_COMDAT || (use->is_tie && is_definition(used)))
        merge(node, node_of(planner, used));
      used->is_unique |= use->is_tie && symbol->kind != SYMBOL_OTHER && used->kind != SYMBOL_COMDAT;
    }
    if (symbol->belongs_first || symbol->kind == SYMBOL_OTHER)
      merge(&planner->first, node);
  }
}

/* A comdat is kept or dropped as a whole, so only its sole member can be copied. */
static void protect_comdats(Planner *planner) {
  unsigned *members = BRAID_NEW_ARRAY(unsigned, planner->count);
  for (int is_counted = 0; is_counted < 2; is_counted++)
    for (Symbol *symbol = planner->symbols; symbol < planner->symbols + planner->count; symbol++)
      BRAID_EACH (use, symbol->uses)
        if (use->symbol->kind == SYMBOL_COMDAT && !is_counted)
          members[use->symbol - planner->symbols]++;
        else if (use->symbol->kind == SYMBOL_COMDAT)
          symbol->is_unique |=
              members[use->symbol - planner->symbols] > 1 || symbol->linkage == LINKAGE_LOCAL;
  free(members);
}

typedef struct Merger {
  Node *user, *used;
  size_t index;
} Merger;

static int compare_mergers(const void *left, const void *right) {
  const Merger *a = left, *b = right;
  return a->used->cluster_size != b->used->cluster_size
             ? BRAID_COMPARE(a->used->cluster_size, b->used->cluster_size)
             : BRAID_COMPARE(a->index, b->index);
}

/* Returns whether any did. The smallest go first, since they gain most from being inlined. */
static bool join_sole_users(Planner *planner, uint64_t max_size) {
  Node several;
  Node **users = BRAID_NEW_ARRAY(Node *, planner->count);
  for (size_t i = 0; i < planner->count; i++) {
    Node *own = leader_of(&planner->nodes[i]);
    if (is_definition(&planner->symbols[i]) && !is_discardable(&planner->symbols[i]) &&
        own != &planner->first)
      users[own - planner->nodes] = &several;
    BRAID_EACH (use, planner->symbols[i].uses) {
      Node *used = leader_of(node_of(planner, use->symbol));
      if (used == own || used == &planner->first || !is_definition(use->symbol))
        continue;
      Node **user = &users[used - planner->nodes];
      *user = (*user && *user != own) || !is_definition(&planner->symbols[i]) ? &several : own;
    }
  }
  BRAID_ARRAY(Merger) mergers = {0};
  for (size_t i = 0; i < planner->count; i++)
    if (users[i] && users[i] != &several)
      BRAID_PUSH(mergers, (Merger){users[i], &planner->nodes[i], i});
  BRAID_SORT(mergers, compare_mergers);
  bool has_joined = false;
  BRAID_EACH (merger, mergers) {
    uint64_t size = leader_of(merger->used)->cluster_size;
    if (size <= MAX_IMPORT_SIZE || leader_of(merger->user)->cluster_size + size <= max_size) {
      merge(merger->user, merger->used);
      has_joined = true;
    }
  }
  free(mergers.items);
  free((void *)users);
  return has_joined;
}

static bool is_dealt(const Node *node) { return node->leader == node && node->is_kept; }

/* Returns the number of parts. */
static unsigned deal_clusters(Planner *planner, unsigned max_parts) {
  uint64_t left = planner->first.cluster_size, filled = left;
  for (size_t i = 0; i < planner->count; i++)
    left += is_dealt(&planner->nodes[i]) ? planner->nodes[i].cluster_size : 0;
  unsigned part = 0;
  for (Node *node = planner->nodes; node < planner->nodes + planner->count; node++) {
    if (!is_dealt(node))
      continue;
    if (filled > 0 && part + 1 < max_parts &&
        filled + node->cluster_size / 2 > left / (max_parts - part)) {
      left -= filled;
      filled = 0;
      part++;
    }
    node->part = (int)part;
    filled += node->cluster_size;
  }
  return part + 1;
}

/* Members */

static Role role_elsewhere(const Planner *planner, Use use) {
  const Symbol *symbol = use.symbol;
  const Node *node = node_of(planner, symbol);
  if (!is_definition(symbol))
    return ROLE_COPIED;
  if (symbol->kind == SYMBOL_ALIAS || !may_be_seen(symbol))
    return ROLE_DECLARED;
  if (symbol->kind == SYMBOL_FUNCTION) {
    if (!use.is_call || !is_inlined(planner, symbol))
      return ROLE_DECLARED;
    bool may_copy =
        is_discardable(symbol) && (symbol->linkage == LINKAGE_ONCE || node->is_only_called);
    return may_copy && (node->size <= MAX_COPY_SIZE || symbol->always_inlines) ? ROLE_COPIED
                                                                               : ROLE_IMPORTED;
  }
  if (!symbol->is_constant || symbol->bytes > MAX_FOLDED_BYTES || node->size > MAX_IMPORT_SIZE)
    return ROLE_DECLARED;
  bool may_copy =
      is_discardable(symbol) && (symbol->linkage == LINKAGE_ONCE || symbol->ignores_address);
  if (may_copy && (symbol->bytes <= MAX_COPY_BYTES || symbol->linkage == LINKAGE_ONCE))
    return ROLE_COPIED;
  return planner->inlines && !symbol->never_inlines ? ROLE_IMPORTED : ROLE_DECLARED;
}

/* A member whose role grows is listed again, so that its uses are followed. */
static void add_member(Planner *planner, Node *node, Role role) {
  if (role <= node->role)
    return;
  node->role = role;
  BRAID_PUSH(planner->members, (size_t)(node - planner->nodes));
}

static void add_cluster(Planner *planner, Node *leader, int part) {
  leader->part = part;
  Node *node = leader;
  do
    if (node != &planner->first)
      add_member(planner, node, ROLE_OWNED);
  while ((node = node->next) != leader);
}

static void follow_uses(Planner *planner, size_t from, int part) {
  for (; from < planner->members.count; from++) {
    const Symbol *symbol = &planner->symbols[planner->members.items[from]];
    Role role = node_of(planner, symbol)->role;
    if (symbol->comdats)
      add_member(planner, node_of(planner, symbol->comdats), ROLE_COPIED);
    if (role == ROLE_DECLARED && symbol->kind != SYMBOL_ALIAS)
      continue;
    BRAID_EACH (use, symbol->uses) {
      Node *node = node_of(planner, use->symbol);
      if (is_definition(use->symbol) && leader_of(node)->part == NO_PART)
        add_cluster(planner, leader_of(node), part);
      add_member(planner, node, role_elsewhere(planner, *use));
    }
  }
}

static int compare_indices(const void *a, const void *b) {
  return BRAID_COMPARE(*(const size_t *)a, *(const size_t *)b);
}

static Part fill_part(Planner *planner, int index, bool is_last) {
  planner->members.count = 0;
  if (index == 0)
    add_cluster(planner, &planner->first, 0);
  for (size_t i = 0; i < planner->count; i++) {
    Node *node = &planner->nodes[i];
    if (planner->symbols[i].kind == SYMBOL_FLAGS)
      add_member(planner, node, ROLE_COPIED);
    else if (node->leader == node && node->part == index)
      add_cluster(planner, node, index);
  }
  follow_uses(planner, 0, index);
  size_t num_needed = planner->members.count;
  for (size_t i = 0; is_last && i < planner->count; i++) /* what nothing has needed */
    if (is_definition(&planner->symbols[i]) && leader_of(&planner->nodes[i])->part == NO_PART)
      add_cluster(planner, leader_of(&planner->nodes[i]), index);
  follow_uses(planner, num_needed, index);

  Part part = {0};
  BRAID_SORT(planner->members, compare_indices);
  BRAID_EACH (member, planner->members) {
    Node *node = &planner->nodes[*member];
    const Symbol *symbol = &planner->symbols[*member];
    if (node->role == ROLE_NONE)
      continue;
    BRAID_PUSH(part.members, (Member){symbol, node->role});
    part.cost += node->role > ROLE_DECLARED ? node->size : 0;
    planner->result.is_exported[*member] |=
        node->role < ROLE_COPIED || (symbol->is_named_in_assembly && is_definition(symbol));
    node->role = ROLE_NONE;
  }
  return part;
}

static Part whole_module(const Planner *planner, uint64_t size) {
  Part part = {.cost = size};
  for (size_t i = 0; i < planner->count; i++)
    BRAID_PUSH(part.members, (Member){&planner->symbols[i], ROLE_OWNED});
  return part;
}

Partition braid__partition(Symbols *symbols, unsigned max_parts, const Symbol *first,
                           bool inlines) {
  size_t count = symbols->all.count;
  Planner planner = {{symbols, .is_exported = BRAID_NEW_ARRAY(bool, count)},
                     symbols->all.items,
                     BRAID_NEW_ARRAY(Node, count),
                     count,
                     .inlines = inlines};
  planner.first = (Node){.leader = &planner.first, .next = &planner.first, .part = 0};
  find_sizes(&planner);
  protect_comdats(&planner);
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++) {
    const Symbol *symbol = &planner.symbols[i];
    Node *node = &planner.nodes[i];
    bool is_defined = is_definition(symbol);
    *node = (Node){node->size,
                   .is_only_called = true,
                   .leader = node,
                   .next = node,
                   .cluster_size = is_defined ? node->size : 0,
                   .part = NO_PART};
    node->is_kept = is_defined && !(is_discardable(symbol) && is_small(&planner, symbol));
    total += node->cluster_size;
  }
  if (!max_parts)
    max_parts = (unsigned)BRAID_MIN(total / PART_SIZE + 1, MAX_DEFAULT_PARTS);
  if (first && is_definition(first))
    merge(&planner.first, node_of(&planner, first));
  tie_symbols(&planner);
  enum { MAX_ROUNDS = 16 };
  for (int round = 0; round < MAX_ROUNDS && join_sole_users(&planner, total / max_parts);)
    round++;

  unsigned num_parts = deal_clusters(&planner, max_parts);
  for (unsigned i = 0; i < num_parts; i++)
    BRAID_PUSH(planner.result.parts, num_parts == 1
                                         ? whole_module(&planner, total)
                                         : fill_part(&planner, (int)i, i + 1 == num_parts));
  free(planner.members.items);
  free(planner.nodes);
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): only the nodes pointed to the planner.
  return planner.result;
}

void braid__partition_destroy(Partition *partition) {
  BRAID_EACH (part, partition->parts)
    free(part->members.items);
  free(partition->parts.items);
  free(partition->is_exported);
}
