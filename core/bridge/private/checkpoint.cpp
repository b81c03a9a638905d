// A checkpoint is a log of words, in the order of a walk:
//
//   op      address, shape, location, [its first operand], [its first successor],
//           a value for each result, and for each region its blocks and then null
//   block   address, uses, the number of arguments, a location and a value for each,
//           its ops and then null
//   value   type, uses
//   uses    the address of each use, in order, and then null
//
// Addresses are only names, and are never followed. So writing the log needs no table, and all the
// looking up is left to restoring, which is rare.
//
// An op's room for operands is restored too. When it runs out the operands move, and that changes
// the order of their values' uses.

#include "bridge/checkpoint.h"

#include "bridge/digest.h"

#include <llvm/Support/Allocator.h>
#include <mlir/CAPI/IR.h>

#include <deque>

using namespace mlir;

namespace {

unsigned capacityOf(Operation &op) {
  return op.hasOperandStorage ? op.getOperandStorage().capacity : 0;
}

// What many ops have in common.
struct Shape {
  OperationName name;
  DictionaryAttr attributes;
  void *properties;
  unsigned numOperands, capacity, numResults, numSuccessors, numRegions;

  bool hasFrameOf(Operation &op) const {
    return op.getName() == name && op.getNumResults() == numResults &&
           op.getNumSuccessors() == numSuccessors && op.getNumRegions() == numRegions;
  }
};

} // namespace

struct Checkpoint {
  Operation *root;
  SmallVector<const void *, 0> log;
  std::deque<Shape> shapes;
  llvm::BumpPtrAllocator properties;
};

namespace {

StringRef propertyBytes(Operation &op) {
  return {op.getPropertiesStorage().as<const char *>(), size_t(op.getPropertiesStorageSize())};
}

class Writer {
public:
  explicit Writer(Checkpoint &checkpoint) : checkpoint(checkpoint) {}

  void writeRegions(Operation &op) {
    for (Region &region : op.getRegions()) {
      for (Block &block : region)
        writeBlock(block);
      write(nullptr);
    }
  }

private:
  void write(const void *word) { checkpoint.log.push_back(word); }

  template <typename Uses> void writeUses(Uses uses) {
    for (auto &use : uses)
      write(&use);
    write(nullptr);
  }

  void writeValue(Value value) {
    write(value.getType().getAsOpaquePointer());
    writeUses(value.getUses());
  }

  void writeBlock(Block &block) {
    write(&block);
    writeUses(block.getUses());
    write(reinterpret_cast<const void *>(uintptr_t{block.getNumArguments()}));
    for (BlockArgument argument : block.getArguments()) {
      write(argument.getLoc().getAsOpaquePointer());
      writeValue(argument);
    }
    for (Operation &op : block)
      writeOp(op);
    write(nullptr);
  }

  void writeOp(Operation &op) {
    write(&op);
    write(shapeOf(op));
    write(op.getLoc().getAsOpaquePointer());
    if (op.getNumOperands() > 0)
      write(op.getOpOperands().data());
    if (op.getNumSuccessors() > 0)
      write(op.getBlockOperands().data());
    for (Value result : op.getResults())
      writeValue(result);
    writeRegions(op);
  }

  // Two ops that exist at once have equal properties if they have the same bytes.
  const Shape *shapeOf(Operation &op) {
    StringRef bytes = propertyBytes(op);
    Digest key =
        braid__digest_add(op.getNumOperands(), uintptr_t(op.getName().getAsOpaquePointer()));
    auto &[example, shape] = recent[braid__digest_words(key, bytes.data(), bytes.size()) % 512];
    if (!example || !shape->hasFrameOf(op) || shape->numOperands != op.getNumOperands() ||
        shape->capacity != capacityOf(op) || shape->attributes != op.getRawDictionaryAttrs() ||
        propertyBytes(*example) != bytes) {
      example = &op;
      shape = addShape(op);
    }
    return shape;
  }

  const Shape *addShape(Operation &op) {
    void *properties = nullptr;
    if (int size = op.getPropertiesStorageSize()) {
      properties = checkpoint.properties.Allocate(size, alignof(std::max_align_t));
      op.getName().initOpProperties(properties, op.getPropertiesStorage());
    }
    return &checkpoint.shapes.emplace_back(
        Shape{op.getName(), op.getRawDictionaryAttrs(), properties, op.getNumOperands(),
              capacityOf(op), op.getNumResults(), op.getNumSuccessors(), op.getNumRegions()});
  }

  Checkpoint &checkpoint;
  std::array<std::pair<Operation *, const Shape *>, 512> recent{};
};

// Takes the IR to pieces, builds it again from them and from new ones, and then links the uses.
class Restorer {
public:
  explicit Restorer(const Checkpoint &checkpoint)
      : root(*checkpoint.root), next(checkpoint.log.begin()) {}

  bool run() {
    placeholder.addArgument(NoneType::get(root.getContext()), root.getLoc());
    dismantle(root);
    readRegions(root);
    for (auto [value, uses] : valueUses)
      link(value, uses, operands);
    for (auto [block, uses] : blockUses)
      link(block, uses, successors);
    placeholder.dropAllDefinedValueUses();
    for (Operation *op : spareOps)
      op->destroy();
    for (Block *block : spareBlocks)
      delete block;
    return !hasMadeAny;
  }

private:
  using Words = ArrayRef<const void *>;

  void dismantle(Operation &op) {
    for (Region &region : op.getRegions())
      while (!region.empty())
        dismantle(*region.getBlocks().remove(region.begin()));
  }

  void dismantle(Block &block) {
    while (!block.empty()) {
      Operation &op = block.front();
      op.remove();
      dismantle(op);
      op.dropAllReferences();
      op.dropAllUses();
      spareOps.insert(&op);
    }
    block.dropAllDefinedValueUses();
    spareBlocks.insert(&block);
  }

  template <typename T> T *read() { return static_cast<T *>(const_cast<void *>(*next++)); }
  Type readType() { return Type::getFromOpaquePointer(*next++); }
  Location readLocation() { return Location::getFromOpaquePointer(*next++); }

  Words readUses() {
    const void *const *first = next;
    while (*next)
      next++;
    return Words(first, size_t(next++ - first));
  }

  void readValue(Value value) {
    value.setType(readType());
    valueUses.emplace_back(value, readUses());
  }

  template <typename Use>
  void readPlaces(MutableArrayRef<Use> uses, DenseMap<const void *, Use *> &map) {
    const Use *before = uses.empty() ? nullptr : read<Use>();
    for (Use &use : uses)
      map[before++] = &use;
  }

  void readRegions(Operation &op) {
    for (Region &region : op.getRegions())
      while (Block *address = read<Block>()) {
        bool isSpare = spareBlocks.erase(address);
        hasMadeAny |= !isSpare;
        region.push_back(isSpare ? address : new Block);
        readBlock(region.back());
      }
  }

  void readBlock(Block &block) {
    blockUses.emplace_back(&block, readUses());
    auto numArguments = unsigned(reinterpret_cast<uintptr_t>(*next++));
    if (block.getNumArguments() > numArguments)
      block.eraseArguments(numArguments, block.getNumArguments() - numArguments);
    for (unsigned i = 0; i < numArguments; i++) {
      if (i == block.getNumArguments())
        block.addArgument(placeholder.getArgument(0).getType(), root.getLoc());
      block.getArgument(i).setLoc(readLocation());
      readValue(block.getArgument(i));
    }
    while (Operation *address = read<Operation>())
      block.push_back(readOp(address));
  }

  Operation *readOp(Operation *address) {
    const Shape &shape = *read<const Shape>();
    Operation *op =
        spareOps.contains(address) && shape.hasFrameOf(*address) ? address : make(shape);
    spareOps.erase(op);
    op->setLoc(readLocation());
    op->setDiscardableAttrs(shape.attributes);
    if (shape.properties)
      op->copyProperties(shape.properties);
    if (op->hasOperandStorage) {
      op->setOperands(SmallVector<Value>(shape.capacity, placeholder.getArgument(0)));
      op->eraseOperands(shape.numOperands, shape.capacity - shape.numOperands);
      op->getOperandStorage().capacity = shape.capacity;
    }
    readPlaces(op->getOpOperands(), operands);
    readPlaces(op->getBlockOperands(), successors);
    for (Value result : op->getResults())
      readValue(result);
    readRegions(*op);
    return op;
  }

  Operation *make(const Shape &shape) {
    hasMadeAny = true;
    Value value = placeholder.getArgument(0);
    return Operation::create(
        root.getLoc(), shape.name, SmallVector<Type>(shape.numResults, value.getType()),
        SmallVector<Value>(shape.capacity, value), shape.attributes, shape.properties,
        SmallVector<Block *>(shape.numSuccessors, &placeholder), shape.numRegions);
  }

  // A new use goes to the front of its list. One that is not in the map had no block.
  template <typename Target, typename Map> static void link(Target target, Words uses, Map &map) {
    for (const void *before : llvm::reverse(uses))
      if (auto *use = map.lookup(before))
        use->set(target);
  }

  Operation &root;
  const void *const *next;
  bool hasMadeAny = false;
  Block placeholder; // it and its argument stand for successors and operands until they are linked
  DenseSet<Operation *> spareOps;
  DenseSet<Block *> spareBlocks;
  DenseMap<const void *, OpOperand *> operands; // by the addresses that they had
  DenseMap<const void *, BlockOperand *> successors;
  std::vector<std::pair<Value, Words>> valueUses;
  std::vector<std::pair<Block *, Words>> blockUses;
};

} // namespace

Checkpoint *braid__checkpoint_take(MlirOperation op, size_t num_ops) {
  constexpr size_t wordsPerOp = 11;
  auto *checkpoint = new Checkpoint{unwrap(op), {}, {}, {}};
  checkpoint->log.reserve(num_ops * wordsPerOp);
  Writer(*checkpoint).writeRegions(*unwrap(op));
  return checkpoint;
}

bool braid__checkpoint_restore(const Checkpoint *checkpoint) { return Restorer(*checkpoint).run(); }

void braid__checkpoint_destroy(Checkpoint *checkpoint) {
  if (!checkpoint)
    return;
  for (const Shape &shape : checkpoint->shapes)
    if (shape.properties)
      shape.name.destroyOpProperties(shape.properties);
  delete checkpoint;
}
