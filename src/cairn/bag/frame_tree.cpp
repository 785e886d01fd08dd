#include "cairn/bag/frame_tree.h"

namespace cairn::bag {
namespace {

constexpr std::size_t kMostStaticMessages = 200;
constexpr std::size_t kMostChangingMessages = 20000;
constexpr Stamp kChangingSpan = std::chrono::seconds(3);
constexpr std::size_t kMostFrames = 4096;
constexpr std::size_t kDeepestTree = 128;
constexpr std::size_t kMostFramesListed = 30;

bool is_static(const Topic* topic) { return topic->name.ends_with("tf_static"); }

}  // namespace

FrameTree::FrameTree(Bag& bag) : bag_(bag), unread_(bag.topics_of({Type::kTransforms})) {
  // They are taken from the back.
  std::stable_partition(unread_.begin(), unread_.end(), [](const Topic* topic) { return !is_static(topic); });
}

void FrameTree::add(const Message& message, const Topic& topic) {
  try {
    const Bytes bytes = message.read(kWholeMessage);
    Wire wire(bytes.view, topic.encoding);
    for (const auto& [parent, child, pose, stamp] : read_transforms(wire)) {
      if (links_.size() == kMostFrames) return;
      Link& link = links_.try_emplace(child, Link{parent, pose}).first->second;
      if (!is_static(&topic) &&
          (link.parent != parent || !within(link.parent_from_child, pose, 1e-6, 1e-6))) {
        link.moves = true;
      }
    }
  } catch (const InputError& error) {
    if (messages_ == 1) bag_.notes().add(fmt::format("skipped {}, message 0: {}", topic.name, error.what()));
  }
}

// One static message, or the whole start of a changing topic. False if nothing is left.
bool FrameTree::read_more() {
  std::optional<Message> message;
  while (!(cursor_ && messages_ < kMostStaticMessages && (message = cursor_()))) {
    if (unread_.empty()) return false;
    reading_ = unread_.back();
    unread_.pop_back();
    cursor_ = bag_.read(*reading_);
    messages_ = 0;
  }
  const Stamp end = message->recorded + kChangingSpan;
  for (; message && message->recorded <= end && messages_++ < kMostChangingMessages; message = cursor_()) {
    add(*message, *reading_);
    if (is_static(reading_)) return true;
  }
  cursor_ = nullptr;
  return true;
}

std::pair<std::string, Pose> FrameTree::root_of(std::string frame) const {
  Pose root_from_frame = Pose::Identity();
  for (std::size_t depth = 0; depth < kDeepestTree; ++depth) {
    const auto link = links_.find(frame);
    if (link == links_.end() || link->second.moves) break;
    root_from_frame = link->second.parent_from_child * root_from_frame;
    frame = link->second.parent;
  }
  return {frame, root_from_frame};
}

std::optional<Pose> FrameTree::find(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return std::nullopt;
  if (a == b) return Pose::Identity();
  do {
    const auto [root_a, root_from_a] = root_of(a);
    const auto [root_b, root_from_b] = root_of(b);
    if (root_a == root_b) return root_from_a.inverse() * root_from_b;
  } while (read_more());
  return std::nullopt;
}

Pose FrameTree::require(const std::string& a, const std::string& b) {
  if (const std::optional<Pose> a_from_b = find(a, b.substr(b.starts_with('/') ? 1 : 0))) return *a_from_b;
  const std::string root = root_of(a).first;
  std::string names = root;
  std::size_t listed = 0;
  for (const auto& [child, link] : links_) {
    if (child != root && root_of(child).first == root && listed++ < kMostFramesListed) names += ", " + child;
  }
  throw InputError("{}: its tf does not fix the frame '{}' to the sensor's '{}'; choose one of: {}",
                   bag_.name(), printable_name(b), a, names);
}

}  // namespace cairn::bag
