#include "cairn/io/map_container.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

constexpr std::string_view kMagic = "\211CAIRN\r\n";
constexpr std::size_t kVersionAt = 8, kFileSizeAt = 12, kHeaderChecksumAt = 20, kHeaderBytes = 24;
constexpr std::size_t kNameBytes = 16, kSizeAt = 16, kPackedSizeAt = 24, kSectionHeaderBytes = 32;
constexpr std::size_t kChecksumBytes = 4;

template <typename Number>
void store_at(std::string& bytes, std::size_t at, Number value) {
  std::memcpy(&bytes[at], &value, sizeof value);
}

template <typename Number>
Number stored_at(std::string_view bytes, std::size_t at) {
  Number value{};
  std::memcpy(&value, &bytes[at], sizeof value);
  return value;
}

std::uint32_t checksum_before(std::string_view bytes, std::size_t end) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), end);
}

bool checksum_holds(std::string_view bytes, std::size_t at) {
  return stored_at<std::uint32_t>(bytes, at) == checksum_before(bytes, at);
}

void check_size_to_write(std::uint64_t size) {
  if (size > kMostMapBytes) {
    throw InputError("the map exceeds a map file's limit of {} GiB; map the recording in parts with --frames",
                     kMostMapBytes >> 30);
  }
}

// Returns the bytes between the header and the last checksum.
std::string_view checked_body(std::string_view file, const std::string& source) {
  if (file.empty()) refuse_damaged_map(source, "it is empty");
  if (!kMagic.starts_with(file.substr(0, kMagic.size())))
    throw InputError("{}: not a Cairn map; give the map.cairn that `cairn run` wrote", source);
  if (file.size() < kHeaderBytes + kChecksumBytes)
    refuse_damaged_map(source, "it is cut short in its header");
  if (!checksum_holds(file, kHeaderChecksumAt)) refuse_damaged_map(source, "its header fails its checksum");

  const auto version = stored_at<std::uint32_t>(file, kVersionAt);
  if (version == 0) refuse_damaged_map(source, "there is no format version 0");
  if (version > kMapVersion) {
    throw InputError("{}: a map of format version {}, and this Cairn reads up to {}; use a newer Cairn",
                     source, version, kMapVersion);
  }
  const auto size = stored_at<std::uint64_t>(file, kFileSizeAt);
  if (file.size() != size) {
    refuse_damaged_map(source, fmt::format("it is {}, with {} bytes instead of {}",
                                           file.size() < size ? "cut short" : "too long", file.size(), size));
  }
  if (!checksum_holds(file, size - kChecksumBytes))
    refuse_damaged_map(source, "its contents fail their checksum");
  return file.substr(kHeaderBytes, size - kHeaderBytes - kChecksumBytes);
}

}  // namespace

ContainerWriter::ContainerWriter(std::size_t expected_bytes) : zstd_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!zstd_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
  file_.reserve(expected_bytes);
  file_.append(kMagic).resize(kHeaderBytes);
}

void ContainerWriter::begin_section(std::string_view name) {
  section_start_ = file_.size();
  section_size_ = 0;
  file_.append(name.substr(0, kNameBytes)).resize(section_start_ + kSectionHeaderBytes);
}

void ContainerWriter::end_section() {
  compress(true);
  store_at(file_, section_start_ + kSizeAt, section_size_);
  store_at<std::uint64_t>(file_, section_start_ + kPackedSizeAt,
                          file_.size() - section_start_ - kSectionHeaderBytes);
}

void ContainerWriter::bytes(const void* data, std::size_t size) {
  check_size_to_write(section_size_ += size);
  if (pending_.size() >= ZSTD_BLOCKSIZE_MAX) flush();
  pending_.append(static_cast<const char*>(data), size);
}

void ContainerWriter::compress(bool last) {
  ZSTD_inBuffer in{pending_.data(), pending_.size(), 0};
  for (std::size_t unwritten = 1; unwritten != 0;) {
    const std::size_t written = file_.size();
    file_.resize(written + ZSTD_compressBound(pending_.size()));
    ZSTD_outBuffer out{file_.data(), file_.size(), written};
    unwritten = ZSTD_compressStream2(zstd_.get(), &out, &in, last ? ZSTD_e_end : ZSTD_e_flush);
    if (ZSTD_isError(unwritten) != 0) throw std::runtime_error(ZSTD_getErrorName(unwritten));
    file_.resize(out.pos);
  }
  pending_.clear();
}

std::string ContainerWriter::finish() && {
  const std::size_t end = file_.size();
  file_.resize(end + kChecksumBytes);
  check_size_to_write(file_.size());
  store_at(file_, kVersionAt, kMapVersion);
  store_at<std::uint64_t>(file_, kFileSizeAt, file_.size());
  store_at(file_, kHeaderChecksumAt, checksum_before(file_, kHeaderChecksumAt));
  store_at(file_, end, checksum_before(file_, end));
  return std::move(file_);
}

SectionReader::SectionReader(std::string label, std::string_view packed, std::uint64_t size)
    : zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx), label_(std::move(label)), packed_(packed), remaining_(size) {
  if (!zstd_) throw std::bad_alloc();
  if (size > kMostMapBytes) refuse(fmt::format("it exceeds the limit of {} GiB", kMostMapBytes >> 30));
}

void SectionReader::require(std::uint64_t size) const {
  if (size > remaining_) refuse("it is too short for what it should hold");
}

void SectionReader::bytes(void* data, std::size_t size) {
  require(size);
  if (unpack(data, size) != size) refuse("it unpacks to less than its stated size");
  remaining_ -= size;
}

bool SectionReader::flag() {
  std::uint8_t value = 0;
  field<std::uint8_t>(value);
  if (value > 1) refuse("it has a flag that is neither 0 nor 1");
  return value == 1;
}

void SectionReader::finish() {
  char extra = 0;
  if (remaining_ != 0 || unpack(&extra, 1) != 0 || !ended_ || !packed_.empty())
    refuse("it does not end where it should");
}

std::size_t SectionReader::unpack(void* data, std::size_t size) {
  ZSTD_outBuffer out{data, size, 0};
  while (out.pos < size && !ended_) {
    const std::size_t before = out.pos;
    ZSTD_inBuffer in{packed_.data(), packed_.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_.get(), &out, &in);
    if (ZSTD_isError(status) != 0)
      refuse(fmt::format("it cannot be unpacked ({})", ZSTD_getErrorName(status)));
    packed_.remove_prefix(in.pos);
    ended_ = status == 0;
    if (in.pos == 0 && out.pos == before) break;
  }
  return out.pos;
}

void SectionReader::refuse(std::string_view cause) const { refuse_damaged_map(label_, cause); }

std::map<std::string_view, SectionReader> open_container(std::string_view file, const std::string& source,
                                                         std::initializer_list<std::string_view> names,
                                                         std::initializer_list<std::string_view> optional) {
  std::map<std::string_view, SectionReader> sections;
  for (std::string_view rest = checked_body(file, source); !rest.empty();) {
    if (rest.size() < kSectionHeaderBytes ||
        stored_at<std::uint64_t>(rest, kPackedSizeAt) > rest.size() - kSectionHeaderBytes) {
      refuse_damaged_map(source, "a section runs past its end");
    }
    const std::string_view name = rest.substr(0, rest.find_last_not_of('\0', kNameBytes - 1) + 1);
    if (std::ranges::count(names, name) + std::ranges::count(optional, name) == 0) {
      throw InputError("{}: the map has a section '{}' that this Cairn does not know; use a newer Cairn",
                       source, excerpt(name));
    }
    const std::string_view packed =
        rest.substr(kSectionHeaderBytes, stored_at<std::uint64_t>(rest, kPackedSizeAt));
    const std::string label = fmt::format("{}, section '{}'", source, name);
    if (!sections.try_emplace(name, label, packed, stored_at<std::uint64_t>(rest, kSizeAt)).second)
      refuse_damaged_map(label, "it appears twice");
    rest.remove_prefix(kSectionHeaderBytes + packed.size());
  }
  for (const std::string_view name : names) {
    if (!sections.contains(name)) refuse_damaged_map(source, fmt::format("it has no section '{}'", name));
  }
  return sections;
}

void refuse_damaged_map(std::string_view source, std::string_view cause) {
  throw InputError("{}: damaged map: {}; copy it again, or remake it with `cairn run`", source, cause);
}

}  // namespace cairn
