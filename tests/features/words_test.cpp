#include <gmock/gmock.h>
#include <tbb/task_arena.h>

#include "cairn/core/random.h"
#include "cairn/features/matching.h"
#include "cairn/features/word_index.h"
#include "refusal.h"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using List = std::vector<Descriptor>;

std::vector<Descriptor> random_descriptors(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<Descriptor> descriptors(count);
  for (Descriptor& descriptor : descriptors) {
    descriptor = {random.bits(), random.bits(), random.bits(), random.bits()};
  }
  return descriptors;
}

std::vector<Descriptor> with_noise(std::vector<Descriptor> descriptors, int flips, std::uint64_t seed) {
  Random random(seed, 1);
  for (Descriptor& descriptor : descriptors) {
    for (int i = 0; i < flips; ++i) descriptor[random.bits() % 4] ^= std::uint64_t{1} << random.bits() % 64;
  }
  return descriptors;
}

Descriptor ones(int count) { return {(std::uint64_t{1} << count) - 1, 0, 0, 0}; }

// Five views of each of 20 places.
std::vector<std::vector<Descriptor>> views() {
  std::vector<std::vector<Descriptor>> images;
  for (int i = 0; i < 100; ++i) images.push_back(with_noise(random_descriptors(50, i % 20), 10, i));
  return images;
}

TEST(Matching, KeepsOnlyMutualPairs) {
  EXPECT_THAT(match_descriptors(List{ones(3), ones(1)}, List{ones(60), ones(0)}, 20, 0.9F),
              ElementsAre(DescriptorMatch{1, 1, 1}));
}

TEST(Matching, DropsFarPairs) {
  EXPECT_EQ(match_descriptors(List{ones(0)}, List{ones(20)}, 20, 0.8F).size(), 1);
  EXPECT_THAT(match_descriptors(List{ones(0)}, List{ones(21)}, 20, 0.8F), IsEmpty());
  EXPECT_THAT(match_descriptors(List{ones(0)}, {}, 256, 1), IsEmpty());
}

TEST(Matching, ARivalBeyondTheLimitStillMakesAPairAmbiguous) {
  EXPECT_THAT(match_descriptors(List{ones(0)}, List{ones(24), ones(20)}, 20, 0.8F), IsEmpty());
  EXPECT_THAT(match_descriptors(List{ones(0)}, List{ones(20), ones(24)}, 20, 0.8F), IsEmpty());
  EXPECT_EQ(match_descriptors(List{ones(0)}, List{ones(26), ones(20)}, 20, 0.8F).size(), 1);
}

TEST(Vocabulary, CentresAreTheMajorityOfTheirMembers) {
  // No sample is clean, so only a vote can find the true descriptors.
  const std::vector<Descriptor> truth = random_descriptors(4, 1);
  std::vector<std::vector<Descriptor>> images;
  for (int i = 0; i < 2000; ++i) images.push_back(with_noise(truth, 20, i));
  const std::string bytes = Vocabulary::train(images, 1).bytes();
  for (const Descriptor& descriptor : truth) {
    EXPECT_NE(bytes.find(std::string_view(reinterpret_cast<const char*>(&descriptor), sizeof descriptor)),
              std::string::npos);
  }
}

TEST(Vocabulary, IsTheSameAtAnyThreadCountAndAfterSaving) {
  const std::string bytes = Vocabulary::train(views(), 2).bytes();
  EXPECT_EQ(tbb::task_arena(1).execute([] { return Vocabulary::train(views(), 2).bytes(); }), bytes);
  EXPECT_EQ(Vocabulary::parse(bytes).bytes(), bytes);
}

TEST(Vocabulary, CommonWordsWeighLess) {
  std::vector<std::vector<Descriptor>> images = views();
  for (std::vector<Descriptor>& image : images) image.push_back(ones(0));
  const Vocabulary vocabulary = Vocabulary::train(images, 2);
  EXPECT_GT(vocabulary.weight(vocabulary.word(ones(0))), 0);
  EXPECT_LT(10 * vocabulary.weight(vocabulary.word(ones(0))),
            vocabulary.weight(vocabulary.word(images[0][0])));
}

TEST(Vocabulary, RefusesBadInput) {
  const std::string bytes = Vocabulary::train(views(), 1).bytes();
  EXPECT_THAT(refusal([&] { Vocabulary::parse(bytes.substr(0, 100)); }), HasSubstr("wrong length"));
  EXPECT_THAT(refusal([] { Vocabulary::parse("text"); }), HasSubstr("not a vocabulary"));
  EXPECT_THAT(refusal([] { Vocabulary::train(views(), 3); }), HasSubstr("too few"));
  EXPECT_THAT(refusal([] { shipped_vocabulary("sift"); }), HasSubstr("sift"));
}

TEST(WordIndex, RanksTheSamePlaceFirst) {
  const Vocabulary vocabulary = Vocabulary::train(views(), 2);
  WordIndex index(vocabulary);
  for (int place = 0; place < 20; ++place) index.add(3 * place + 1, random_descriptors(50, place));
  for (int place = 0; place < 20; ++place) {
    const std::vector<WordScore> scores = index.query(with_noise(random_descriptors(50, place), 15, 999));
    EXPECT_EQ(scores.at(0).keyframe, 3 * place + 1);
    EXPECT_TRUE(std::ranges::is_sorted(scores, std::greater{}, &WordScore::score));
  }
  EXPECT_NEAR(index.query(random_descriptors(50, 7)).at(0).score, 1, 1e-5);
  EXPECT_THAT(index.query({}), IsEmpty());
}

TEST(WordIndex, CopiesAreIndependent) {
  const WordIndex empty(shipped_vocabulary("orb"));
  WordIndex copy = empty;
  copy.add(0, {});
  copy.add(5, random_descriptors(50, 1));
  EXPECT_THAT(empty.query(random_descriptors(50, 1)), IsEmpty());
  EXPECT_THAT(copy.query(random_descriptors(50, 1)), ElementsAre(testing::Field(&WordScore::keyframe, 5)));
}

}  // namespace
}  // namespace cairn
