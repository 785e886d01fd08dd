#include "cairn/io/map_camera_sections.h"

#include "cairn/core/error.h"
#include "cairn/io/map_planes.h"

namespace cairn {
namespace {

static_assert(kColourFeatures == 16 && ColourDecoder::kUnits == 24 && ColourDecoder::kReach == 0.7F,
              "saved maps depend on these: raise kMapVersion, and convert version 1 when reading");

void transfer_colour_decoder(auto& io, auto& decoder) {
  const auto transfer_layer = [&](auto& layer) {
    for (auto& row : layer) {
      for (auto& weight : row) io.template field<float>(weight);
    }
  };
  transfer_layer(decoder.hidden);
  transfer_layer(decoder.output);
}

void transfer_detection(auto& io, auto& detection) {
  io.template field<std::uint16_t>(detection.label);
  io.template field<float>(detection.score);
  io.template field<std::array<float, 4>>(detection.box);
}

void transfer_landmark(auto& io, auto& landmark) {
  for (auto& coordinate : landmark.position) io.template field<float>(coordinate);
  io.template field<std::array<std::uint64_t, 4>>(landmark.descriptor);
  io.template field<std::uint8_t>(landmark.grey);
}

}  // namespace

void write_colours(ContainerWriter& out, const NeuralMap& map) {
  out.field<std::uint32_t>(kColourFeatures);
  out.field<std::uint32_t>(ColourDecoder::kUnits);
  transfer_colour_decoder(out, map.colour_decoder);
  write_optional_planes(out, map, &Keyframe::colours);
}

void read_colours(SectionReader& in, NeuralMap& map, const std::string& source) {
  std::uint32_t features = 0;
  std::uint32_t units = 0;
  in.field<std::uint32_t>(features);
  in.field<std::uint32_t>(units);
  if (features != kColourFeatures || units != ColourDecoder::kUnits) {
    throw InputError(
        "{}: the map's colour decoder has {} features and {} units, not {} and {}; use the Cairn that made "
        "it",
        source, features, units, kColourFeatures, ColourDecoder::kUnits);
  }
  transfer_colour_decoder(in, map.colour_decoder);
  read_optional_planes(in, map, &Keyframe::colours);
}

void write_landmarks(ContainerWriter& out, const SparseMap& sparse) {
  out.list(sparse.features);
  out.field<std::uint8_t>(sparse.metric);
  for (const MapLandmark& landmark : sparse.landmarks) {
    transfer_landmark(out, landmark);
    out.list(landmark.seen_by);
  }
}

SparseMap read_landmarks(SectionReader& in) {
  SparseMap sparse;
  in.list(sparse.features);
  if (sparse.features.empty()) in.refuse("it names no kind of features");
  sparse.metric = in.flag();
  while (in.remaining() > 0) {
    MapLandmark& landmark = sparse.landmarks.emplace_back();
    transfer_landmark(in, landmark);
    in.list(landmark.seen_by);
    if (landmark.seen_by.empty()) in.refuse("it has a landmark that no keyframe sees");
  }
  return sparse;
}

void write_objects(ContainerWriter& out, const NeuralMap& map) {
  out.field<std::uint16_t>(static_cast<std::uint16_t>(map.sparse.object_classes.size()));
  for (const std::string& name : map.sparse.object_classes) out.list(name);
  for (const Keyframe& keyframe : map.keyframes) {
    out.field<std::uint8_t>(static_cast<std::uint8_t>(keyframe.objects.size()));
    for (const Detection& detection : keyframe.objects) transfer_detection(out, detection);
  }
}

void read_objects(SectionReader& in, NeuralMap& map) {
  std::uint16_t classes = 0;
  in.field<std::uint16_t>(classes);
  if (classes == 0) in.refuse("it names no class");
  map.sparse.object_classes.resize(classes);
  for (std::string& name : map.sparse.object_classes) in.list(name);
  for (Keyframe& keyframe : map.keyframes) {
    std::uint8_t count = 0;
    in.field<std::uint8_t>(count);
    keyframe.objects.resize(count);
    for (Detection& detection : keyframe.objects) transfer_detection(in, detection);
  }
}

}  // namespace cairn
