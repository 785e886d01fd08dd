#include <dds/dds.h>
#include <dds/ddsi/ddsi_sertype.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/net/module/factories.h"
#include "cairn/net/module/raw_type.h"

namespace cairn::net {
namespace {

constexpr std::string_view kTopicPrefix = "rt";
constexpr std::string_view kTypeInfix = "::msg::dds_::";
constexpr std::size_t kMostWarnings = 8;
constexpr std::size_t kMostPublishers = 256;  // Remembered for one topic.

std::mutex warnings_mutex;
std::vector<std::string> warnings;

void keep_warning(void* /*context*/, const dds_log_data_t* log) {
  std::string_view text(log->message, log->size);
  while (text.ends_with('\n')) text.remove_suffix(1);
  const std::scoped_lock lock(warnings_mutex);
  if (warnings.size() < kMostWarnings) warnings.emplace_back(text);
}

std::vector<std::string> kept_warnings() {
  const std::scoped_lock lock(warnings_mutex);
  return std::exchange(warnings, {});
}

dds_entity_t checked(dds_entity_t result, std::string_view what) {
  if (result >= 0) return result;
  const std::vector<std::string> causes = kept_warnings();
  throw InputError("Cyclone DDS could not {}: {}; check CYCLONEDDS_URI and the ROS_ variables", what,
                   causes.empty() ? dds_strretcode(result) : fmt::to_string(fmt::join(causes, "; ")));
}

using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;

Qos make_qos(const Quality& quality, const std::string& user_data) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, quality.depth);
  dds_qset_reliability(qos.get(), quality.reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT,
                       DDS_MSECS(10));
  if (quality.latched) {
    dds_qset_durability(qos.get(), DDS_DURABILITY_TRANSIENT_LOCAL);
    dds_qset_durability_service(qos.get(), 0, DDS_HISTORY_KEEP_LAST, quality.depth, DDS_LENGTH_UNLIMITED,
                                DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
  }
  dds_qset_writer_data_lifecycle(qos.get(), false);
  dds_qset_ignorelocal(qos.get(), DDS_IGNORELOCAL_PARTICIPANT);
  dds_qset_userdata(qos.get(), user_data.data(), user_data.size());
  return qos;
}

// `rt/points` of `sensor_msgs::msg::dds_::PointCloud2_` is `/points` of `sensor_msgs/PointCloud2`.
std::optional<Offer> read_offer(const dds_builtintopic_endpoint_t& endpoint) {
  const std::string_view topic = endpoint.topic_name;
  std::string type = endpoint.type_name;
  const std::size_t infix = type.find(kTypeInfix);
  if (!topic.starts_with(std::string(kTopicPrefix) + '/') || infix == std::string::npos ||
      !type.ends_with('_'))
    return std::nullopt;
  // Other programs on DDS may use names that ROS 2 does not, and that Cyclone would refuse to open.
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '/'; };
  if (!std::ranges::all_of(topic, allowed)) return std::nullopt;
  type.replace(infix, kTypeInfix.size(), "/").pop_back();
  dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
  dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
  dds_qget_reliability(endpoint.qos, &reliability, nullptr);
  dds_qget_durability(endpoint.qos, &durability);
  return Offer{{std::string(topic.substr(kTopicPrefix.size())), type},
               {reliability == DDS_RELIABILITY_RELIABLE, durability != DDS_DURABILITY_VOLATILE}};
}

// Deleting one deletes all that was made from it.
struct Entity {
  explicit Entity(dds_entity_t made) : handle(made) {}
  Entity(const Entity&) = delete;
  Entity& operator=(const Entity&) = delete;
  ~Entity() { dds_delete(handle); }

  dds_entity_t handle;
};

struct Reader final : Subscription, Entity {
  using Entity::Entity;

  std::optional<Delivery> take() override {
    RawMessage message;
    void* sample = &message;
    dds_sample_info_t info;
    while (dds_take(handle, &sample, &info, 1, 1) == 1) {
      if (!info.valid_data) continue;
      if (last_numbers.size() > kMostPublishers) last_numbers.clear();
      const std::uint64_t last = std::exchange(last_numbers[info.publication_handle], message.number);
      return Delivery{std::move(message.bytes),
                      last > 0 && message.number > last ? message.number - last - 1 : 0};
    }
    return std::nullopt;
  }

  std::map<dds_instance_handle_t, std::uint64_t> last_numbers;
};

struct Writer final : Publication, Entity {
  using Entity::Entity;

  void send(std::string_view cdr) override {
    const RawMessage message{{nullptr, cdr}};
    dds_write(handle, &message);
  }

  [[nodiscard]] bool heard() const override { return dds_get_matched_subscriptions(handle, nullptr, 0) > 0; }
};

class CycloneParticipant final : public Participant {
 public:
  CycloneParticipant(std::uint32_t domain, const std::string& configuration)
      : domain_(checked(dds_create_domain(domain, configuration.c_str()), "start")),
        self_(checked(dds_create_participant(domain, nullptr, nullptr), "join the domain")),
        offers_(checked(dds_create_reader(self_, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, nullptr, nullptr),
                        "look for topics")),
        waitset_(checked(dds_create_waitset(self_), "wait for messages")) {}

  std::vector<Offer> new_offers() override {
    dds_guid_t own{};
    dds_get_guid(self_, &own);
    std::vector<Offer> offers;
    dds_sample_info_t info;
    for (void* sample = nullptr; dds_take(offers_, &sample, &info, 1, 1) == 1; sample = nullptr) {
      const auto& endpoint = *static_cast<const dds_builtintopic_endpoint_t*>(sample);
      if (info.valid_data && info.instance_state == DDS_IST_ALIVE &&
          std::memcmp(endpoint.participant_key.v, own.v, sizeof(own.v)) != 0) {
        if (std::optional<Offer> offer = read_offer(endpoint)) offers.push_back(std::move(*offer));
      }
      dds_return_loan(offers_, &sample, 1);
    }
    return offers;
  }

  std::unique_ptr<Subscription> subscribe(const TopicName& name, const Quality& quality) override {
    const std::string what = "subscribe to " + name.topic;
    const Qos qos = make_qos(quality, "node=cairn;");
    auto reader = std::make_unique<Reader>(
        checked(dds_create_reader(self_, open_topic(name), qos.get(), nullptr), what));
    const dds_entity_t has_data = checked(dds_create_readcondition(reader->handle, DDS_ANY_STATE), what);
    checked(dds_waitset_attach(waitset_, has_data, 0), what);
    return reader;
  }

  std::unique_ptr<Publication> advertise(const TopicName& name, const Quality& quality,
                                         std::string_view type_hash) override {
    const Qos qos = make_qos(quality, fmt::format("typehash={};", type_hash));
    return std::make_unique<Writer>(
        checked(dds_create_writer(self_, open_topic(name), qos.get(), nullptr), "publish " + name.topic));
  }

  void wait(std::chrono::milliseconds most) override {
    dds_waitset_wait(waitset_, nullptr, 0, std::chrono::nanoseconds(most).count());
  }

  std::vector<std::string> take_warnings() override { return kept_warnings(); }

 private:
  [[nodiscard]] dds_entity_t open_topic(const TopicName& name) const {
    std::string type_name = name.type + '_';
    ddsi_sertype* type = make_raw_type(type_name.replace(type_name.find('/'), 1, kTypeInfix));
    const std::string dds_name = std::string(kTopicPrefix) + name.topic;
    const dds_entity_t topic =
        dds_create_topic_sertype(self_, dds_name.c_str(), &type, nullptr, nullptr, nullptr);
    if (topic < 0) ddsi_sertype_unref(type);
    return checked(topic, "open the topic " + name.topic);
  }

  Entity domain_;
  dds_entity_t self_;
  dds_entity_t offers_;
  dds_entity_t waitset_;
};

}  // namespace

std::unique_ptr<Participant> join_domain(std::uint32_t domain, const std::string& configuration) {
  dds_set_log_sink(keep_warning, nullptr);
  return std::make_unique<CycloneParticipant>(domain, configuration);
}

}  // namespace cairn::net
