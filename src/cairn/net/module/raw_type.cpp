#include "cairn/net/module/raw_type.h"

#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsi/q_protocol.h>
#include <dds/ddsi/q_radmin.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace cairn::net {
namespace {

struct RawSample : ddsi_serdata, RawMessage {};

const bag::Bytes& bytes_of(const ddsi_serdata* sample) {
  return static_cast<const RawSample*>(sample)->bytes;
}

// `fill` writes `size` bytes. Cyclone reads on to a multiple of four, and takes null for a sample to discard.
template <typename Fill>
RawSample* make_sample(const ddsi_sertype* type, ddsi_serdata_kind kind, std::size_t size,
                       const Fill& fill) noexcept {
  constexpr std::size_t kPadding = 3;
  try {
    auto sample = std::make_unique<RawSample>();
    ddsi_serdata_init(sample.get(), type, kind);
    sample->hash = type->serdata_basehash;
    sample->bytes.buffer = std::make_unique_for_overwrite<char[]>(size + kPadding);
    sample->bytes.view = {sample->bytes.buffer.get(), size};
    fill(sample->bytes.buffer.get());
    std::fill_n(sample->bytes.buffer.get() + size, kPadding, 0);
    return sample.release();
  } catch (const std::exception&) {
    return nullptr;
  }
}

ddsi_serdata* make_key(const ddsi_sertype* type) {
  return make_sample(type, SDK_KEY, 0, [](char*) {});
}

// Fragments come in order and without gaps, but may overlap.
ddsi_serdata* join_fragments(const ddsi_sertype* type, ddsi_serdata_kind kind, const nn_rdata* first,
                             std::size_t size) {
  RawSample* sample = make_sample(type, kind, size, [&](char* out) {
    for (const nn_rdata* part = first; part != nullptr; part = part->nextfrag) {
      const std::size_t end = std::min<std::size_t>(part->maxp1, size);
      if (part->min < end)
        std::memcpy(out + part->min, NN_RMSG_PAYLOADOFF(part->rmsg, NN_RDATA_PAYLOAD_OFF(part)),
                    end - part->min);
    }
  });
  // DDS itself does not tell a best-effort reader what it has missed.
  const auto* packet = reinterpret_cast<const Data_DataFrag_common_t*>(
      NN_RMSG_PAYLOADOFF(first->rmsg, NN_RDATA_SUBMSG_OFF(first)));
  if (sample != nullptr)
    sample->number = static_cast<std::uint64_t>(packet->writerSN.high) << 32 | packet->writerSN.low;
  return sample;
}

ddsi_serdata* join_blocks(const ddsi_sertype* type, ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                          const ddsrt_iovec_t* blocks, std::size_t size) {
  return make_sample(type, kind, size, [&](char* out) {
    const char* const end = out + size;
    for (const ddsrt_iovec_t& block : std::span(blocks, count))
      out = std::copy_n(static_cast<const char*>(block.iov_base),
                        std::min<std::size_t>(block.iov_len, end - out), out);
  });
}

ddsi_serdata_ops sample_operations() {
  ddsi_serdata_ops ops{};
  ops.from_ser = join_fragments;
  ops.from_ser_iov = join_blocks;
  ops.from_sample = [](const ddsi_sertype* type, ddsi_serdata_kind kind,
                       const void* sample) -> ddsi_serdata* {
    if (kind != SDK_DATA) return make_key(type);
    const std::string_view bytes = static_cast<const RawMessage*>(sample)->bytes.view;
    return make_sample(type, kind, bytes.size(), [&](char* out) { std::ranges::copy(bytes, out); });
  };
  ops.to_sample = [](const ddsi_serdata* sample, void* out, void**, void*) {
    *static_cast<RawMessage*>(out) = *static_cast<const RawSample*>(sample);
    return true;
  };
  ops.get_size = [](const ddsi_serdata* sample) {
    return static_cast<std::uint32_t>(bytes_of(sample).view.size());
  };
  ops.to_ser = [](const ddsi_serdata* sample, std::size_t offset, std::size_t size, void* out) {
    std::memcpy(out, bytes_of(sample).buffer.get() + offset, size);
  };
  ops.to_ser_ref = [](const ddsi_serdata* sample, std::size_t offset, std::size_t size, ddsrt_iovec_t* out) {
    *out = {bytes_of(sample).buffer.get() + offset, size};
    return ddsi_serdata_ref(sample);
  };
  ops.to_ser_unref = [](ddsi_serdata* sample, const ddsrt_iovec_t*) { ddsi_serdata_unref(sample); };
  ops.free = [](ddsi_serdata* sample) { delete static_cast<RawSample*>(sample); };
  ops.print = [](const ddsi_sertype*, const ddsi_serdata*, char* out, std::size_t) {
    *out = '\0';
    return std::size_t{0};
  };

  // With no key, all samples belong to one instance.
  ops.eqkey = [](const ddsi_serdata*, const ddsi_serdata*) { return true; };
  ops.from_keyhash = [](const ddsi_sertype* type, const ddsi_keyhash*) { return make_key(type); };
  ops.get_keyhash = [](const ddsi_serdata*, ddsi_keyhash* out, bool) { *out = {}; };
  ops.to_untyped = [](const ddsi_serdata* sample) {
    ddsi_serdata* key = make_key(sample->type);
    if (key != nullptr) key->type = nullptr;
    return key;
  };
  ops.untyped_to_sample = [](const ddsi_sertype*, const ddsi_serdata*, void*, void**, void*) { return true; };
  return ops;
}

// Samples are always the caller's, so Cyclone never has to allocate any.
ddsi_sertype_ops type_operations() {
  ddsi_sertype_ops ops{};
  ops.version = ddsi_sertype_v0;
  ops.free = [](ddsi_sertype* type) {
    ddsi_sertype_fini(type);
    delete type;
  };
  ops.zero_samples = [](const ddsi_sertype*, void*, std::size_t) {};
  ops.free_samples = [](const ddsi_sertype*, void**, std::size_t, dds_free_op_t) {};
  ops.equal = [](const ddsi_sertype*, const ddsi_sertype*) { return true; };
  ops.hash = [](const ddsi_sertype*) { return std::uint32_t{0}; };
  return ops;
}

}  // namespace

ddsi_sertype* make_raw_type(const std::string& dds_name) {
  static const ddsi_sertype_ops kTypeOperations = type_operations();
  static const ddsi_serdata_ops kSampleOperations = sample_operations();
  auto* type = new ddsi_sertype{};
  ddsi_sertype_init_flags(type, dds_name.c_str(), &kTypeOperations, &kSampleOperations,
                          DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  type->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
  return type;
}

}  // namespace cairn::net
