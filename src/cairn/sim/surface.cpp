#include "cairn/sim/surface.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace cairn::sim {
namespace {

constexpr std::size_t kPacket = 8;

void check(RTCDevice device) {
  if (const RTCError error = rtcGetDeviceError(device); error != RTC_ERROR_NONE) {
    throw std::runtime_error(fmt::format("Embree failed with error {}", static_cast<int>(error)));
  }
}

RTCDevice shared_device() {
  static const std::shared_ptr<RTCDeviceTy> device(rtcNewDevice(nullptr), rtcReleaseDevice);
  check(device.get());
  return device.get();
}

template <typename Element>
void upload(RTCGeometry geometry, RTCBufferType type, RTCFormat format,
            const std::vector<Element>& elements) {
  void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(Element), elements.size());
  check(shared_device());
  std::ranges::copy(elements, static_cast<Element*>(buffer));
}

void intersect(const int* valid, RTCScene scene, RTCRayHit8& packet) {
#if RTC_VERSION_MAJOR >= 4
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  rtcIntersect8(valid, scene, &packet, &arguments);
#else
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcIntersect8(valid, scene, &context, &packet);
#endif
}

/// The distance from the origin to a triangle: to its plane if the origin is over it, or else to an edge.
double distance_to_triangle(const std::array<Eigen::Vector3d, 3>& corners) {
  const Eigen::Vector3d normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
  bool over_face = true;
  double to_edge = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < 3; ++i) {
    const Eigen::Vector3d& start = corners[i];
    const Eigen::Vector3d edge = corners[(i + 1) % 3] - start;
    over_face = over_face && start.cross(edge).dot(normal) > 0;
    const double along = std::clamp(-start.dot(edge) / edge.squaredNorm(), 0.0, 1.0);
    to_edge = std::min(to_edge, (start + along * edge).norm());
  }
  return over_face ? std::abs(corners[0].dot(normal.normalized())) : to_edge;
}

struct NearestSearch {
  const Eigen::Vector3f* vertices;
  const std::array<std::uint32_t, 3>* triangles;
  Eigen::Vector3d point;
  double distance = std::numeric_limits<double>::infinity();
};

bool visit_triangle(RTCPointQueryFunctionArguments* arguments) {
  auto& search = *static_cast<NearestSearch*>(arguments->userPtr);
  std::array<Eigen::Vector3d, 3> corners;
  std::ranges::transform(search.triangles[arguments->primID], corners.begin(),
                         [&](std::uint32_t index) -> Eigen::Vector3d {
                           return search.vertices[index].cast<double>() - search.point;
                         });
  const double distance = distance_to_triangle(corners);
  if (distance >= search.distance) return false;
  search.distance = distance;
  // The margin covers the rounding of Embree's single-precision copy of the point.
  arguments->query->radius = static_cast<float>(distance) + 1e-3F;
  return true;
}

}  // namespace

Surface::Surface(const Mesh& mesh) : scene_(rtcNewScene(shared_device()), rtcReleaseScene) {
  const std::shared_ptr<RTCGeometryTy> geometry(rtcNewGeometry(shared_device(), RTC_GEOMETRY_TYPE_TRIANGLE),
                                                rtcReleaseGeometry);
  upload(geometry.get(), RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.vertices);
  upload(geometry.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  rtcCommitGeometry(geometry.get());
  rtcAttachGeometry(scene_.get(), geometry.get());
  rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);  // No ray slips between two triangles.
  rtcCommitScene(scene_.get());
  check(shared_device());
}

void Surface::cast(const Pose& mesh_from_sensor, std::span<const Eigen::Vector3f> directions,
                   std::span<float> ranges, std::span<std::uint32_t> triangles) const {
  const Eigen::Matrix3f rotation = mesh_from_sensor.linear().cast<float>();
  const Eigen::Vector3f origin = mesh_from_sensor.translation().cast<float>();
  for (std::size_t first = 0; first < directions.size(); first += kPacket) {
    const std::size_t count = std::min(kPacket, directions.size() - first);
    alignas(32) std::array<int, kPacket> valid{};
    RTCRayHit8 packet{};
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Eigen::Vector3f direction = rotation * directions[first + lane];
      valid[lane] = -1;
      packet.ray.org_x[lane] = origin.x();
      packet.ray.org_y[lane] = origin.y();
      packet.ray.org_z[lane] = origin.z();
      packet.ray.dir_x[lane] = direction.x();
      packet.ray.dir_y[lane] = direction.y();
      packet.ray.dir_z[lane] = direction.z();
      packet.ray.tfar[lane] = ranges[first + lane];
      packet.ray.mask[lane] = ~0U;
      packet.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;
    }
    intersect(valid.data(), scene_.get(), packet);
    std::copy_n(packet.ray.tfar, count, &ranges[first]);
    if (triangles.empty()) continue;
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (packet.hit.geomID[lane] != RTC_INVALID_GEOMETRY_ID)
        triangles[first + lane] = packet.hit.primID[lane];
    }
  }
}

double Surface::distance(const Eigen::Vector3d& point) const {
  RTCGeometry geometry = rtcGetGeometry(scene_.get(), 0);
  NearestSearch search{
      static_cast<const Eigen::Vector3f*>(rtcGetGeometryBufferData(geometry, RTC_BUFFER_TYPE_VERTEX, 0)),
      static_cast<const std::array<std::uint32_t, 3>*>(
          rtcGetGeometryBufferData(geometry, RTC_BUFFER_TYPE_INDEX, 0)),
      point};
  const Eigen::Vector3f rounded = point.cast<float>();
  RTCPointQuery query{rounded.x(), rounded.y(), rounded.z(), 0, std::numeric_limits<float>::infinity()};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene_.get(), &query, &context, visit_triangle, &search);
  return search.distance;
}

}  // namespace cairn::sim
