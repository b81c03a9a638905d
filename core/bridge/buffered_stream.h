// For bridges that print.
#ifndef BRAID_BRIDGE_BUFFERED_STREAM_H
#define BRAID_BRIDGE_BUFFERED_STREAM_H

#include <mlir/CAPI/Utils.h>

namespace braid {

// A stream that calls `write` for large pieces, and not for every token.
class BufferedStream : public mlir::detail::CallbackOstream {
public:
  BufferedStream(MlirStringCallback write, void *data) : CallbackOstream(write, data) {
    SetBufferSize(size_t{64} << 10);
  }
  ~BufferedStream() override { flush(); }
};

} // namespace braid

#endif
