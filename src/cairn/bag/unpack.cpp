#include "cairn/bag/unpack.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <span>

#include "cairn/core/error.h"

namespace cairn::bag {
namespace {

// Each returns the number of bytes written.

std::size_t unpack_bz2(std::string_view packed, std::span<char> out) {
  bz_stream stream{};
  if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  stream.next_in = const_cast<char*>(packed.data());
  stream.avail_in = static_cast<unsigned>(packed.size());
  stream.next_out = out.data();
  stream.avail_out = static_cast<unsigned>(out.size());
  const int status = BZ2_bzDecompress(&stream);
  BZ2_bzDecompressEnd(&stream);
  // A block's checksum is tested only after the block was written out.
  return status == BZ_DATA_ERROR ? 0 : out.size() - stream.avail_out;
}

std::size_t unpack_lz4(std::string_view packed, std::span<char> out) {
  LZ4F_dctx* created = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&created, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  const std::unique_ptr<LZ4F_dctx, decltype(&LZ4F_freeDecompressionContext)> context(
      created, LZ4F_freeDecompressionContext);
  std::size_t done = 0;
  while (!packed.empty()) {
    std::size_t written = out.size() - done;
    std::size_t taken = packed.size();
    const std::size_t status =
        LZ4F_decompress(context.get(), out.data() + done, &written, packed.data(), &taken, nullptr);
    if (LZ4F_isError(status) != 0 || written + taken == 0) break;
    done += written;
    packed.remove_prefix(taken);
  }
  return done;
}

std::size_t unpack_zstd(std::string_view packed, std::span<char> out) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_inBuffer from{packed.data(), packed.size(), 0};
  ZSTD_outBuffer to{out.data(), out.size(), 0};
  while (from.pos < from.size && to.pos < to.size) {
    if (ZSTD_isError(ZSTD_decompressStream(context.get(), &to, &from)) != 0) break;
  }
  return to.pos;
}

}  // namespace

Compression compression_named(std::string_view name) {
  if (name.empty() || name == "none") return Compression::kNone;
  if (name == "bz2") return Compression::kBz2;
  if (name == "lz4") return Compression::kLz4;
  return name == "zstd" ? Compression::kZstd : Compression::kUnknown;
}

Bytes unpack(Compression compression, std::string_view packed, std::uint64_t most) {
  const auto method = compression == Compression::kBz2    ? unpack_bz2
                      : compression == Compression::kLz4  ? unpack_lz4
                      : compression == Compression::kZstd ? unpack_zstd
                                                          : nullptr;
  if (method == nullptr) throw InputError("its compression is not bz2, lz4 or zstd");
  Bytes bytes = Bytes::allocate(most);
  bytes.view = bytes.view.substr(0, method(packed, {bytes.buffer.get(), most}));
  return bytes;
}

Bytes unpack_message(std::string_view packed) {
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  return unpack(Compression::kZstd, packed, size >= ZSTD_CONTENTSIZE_ERROR ? kMaxMessageBytes : size);
}

}  // namespace cairn::bag
