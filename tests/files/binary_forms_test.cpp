// Binary files with more in them than values, and words that were not saved at their own size.
#include <gmock/gmock.h>

#include "tests/files/reading.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T>
std::vector<T> random_words(std::size_t count) {
  std::mt19937_64 engine(6);
  std::vector<T> words(count);
  for (T& word : words) word = static_cast<T>(engine());
  return words;
}

// The first bytes are those that the formats' own programs wrote.
TEST(Containers, AreRefusedByName) {
  const std::string rest = bytes_of(random_words<std::uint8_t>(400));
  for (const auto& [start, name] : std::vector<std::pair<std::string, std::string>>{
           {"MATLAB 5.0 MAT-file Platform: posix", "MATLAB"},
           {"\x40\0\0\0\0\0\0\0{\"x\":{\"dtype\":\"F32\""s, "safetensors"},
           {"\xfd\x37zXZ\0"s, "xzcat"},
           {"BZh91AY&SY", "bzcat"},
           {"\x1f\x8b\x08\x08", "zcat"},
           {"\x28\xb5\x2f\xfd", "zstdcat"},
           {"\x80\x04\x95\x89\0\0\0\0\0\0\0"s, "pickle"},
           {"\x80\x02\x63numpy._core.multiarray\n", "pickle"},
           {"PK\3\4", "zip"},
           {"\x89HDF\r\n\x1a\n", "HDF5"},
           {"X\n\0\0\0\3\0\4"s, "R data"},
           {"x.f32" + std::string(252, '\0') + "ustar", "an archive"},
           {"\xff\xfe\x30\0.\0"s, "UTF-16"},
       }) {
    for (const bool piped : {false, true}) {
      EXPECT_THAT(refusal(start + rest, {.type = Type::u8, .piped = piped}), HasSubstr(name));
      EXPECT_THAT(refusal(start + rest, {.piped = piped}), HasSubstr(name));
    }
  }
  EXPECT_EQ(load("\x1f\x8b" + rest, {.type = Type::u8}).bytes, "\x1f\x8b" + rest);
  EXPECT_THAT(load("PAR1,PAR2\n1,2\n", {"par1"}).values, ElementsAre(1));
}

std::string record(const std::string& bytes) {
  const std::string mark = bytes_of<std::uint32_t>({static_cast<std::uint32_t>(bytes.size())});
  return mark + bytes + mark;
}

TEST(FortranRecords, OfAnyTypeAreSeen) {
  for (const std::string_view name : detail::kTypeNames) {
    const Type type = parse_type(name);
    const std::string value = bytes_of(random_words<std::uint8_t>(size_of(type)));
    std::string values;
    std::string records;
    for (int i = 0; i < 2000; ++i) {
      values += value;
      records += record(value);
    }
    for (const bool piped : {false, true}) {
      const Ask ask{.type = type, .piped = piped};
      EXPECT_TRUE(load(record(values), ask).bytes == values) << name;
      for (const std::string& several : {records, record("run 1") + record(values)})
        EXPECT_THAT(refusal(several, ask), HasSubstr("access='stream'")) << name;
    }
  }
  // Mostly 4, as the marks around one integer are.
  std::vector<int> counts(3000, 4);
  counts[900] = 3;
  EXPECT_EQ(load(bytes_of(counts), {.type = Type::i32}).bytes, bytes_of(counts));
}

TEST(FortranRecords, TooLongForAPipeAreSeenAtTheirEnd) {
  const Shell shell;
  const auto emit = [&](const std::string& contents) {
    shell.write("x", contents);
    return shell.run("cat x | randassay emit - --type u8");
  };
  // The closing mark of the first lies across the edge of two blocks.
  const std::string values = bytes_of(random_words<std::uint8_t>((1 << 21) - 6));
  for (const std::string& records : {record(values), record("1234") + record(values)})
    EXPECT_THAT(emit(records).err, HasSubstr("a Fortran record too long"));
  const std::string common = bytes_of(std::vector<int>(1 << 20, 1 << 21));
  for (const std::string& plain : {common, record(values).substr(0, values.size() + 7) + "x"})
    EXPECT_TRUE(emit(plain).out == plain);
}

TEST(Files, ThatShrinkWhileTheyAreReadAreRefused) {
  for (const std::string& contents :
       {bytes_of(random_words<std::uint32_t>(1 << 19)), printed(normals(100000), "{}")}) {
    const MemoryFile file(contents);
    SourceSpec spec(file.path());
    spec.type = Type::f32;
    const auto source = files::open_file(spec);
    ASSERT_EQ(::truncate(file.path().c_str(), 1500000), 0);
    EXPECT_THAT([&] { read_bytes(*source, 4096); },
                ThrowsMessage<InputError>(HasSubstr("was cut short while it was read")));
  }
}

TEST(WidenedWords, AreNarrowedOnlyWhenTheUserSays) {
  const std::vector<std::uint32_t> words = random_words<std::uint32_t>(5000);
  std::vector<std::int64_t> wide(words.begin(), words.end());
  const auto array = [&] { return npy("'<i8'", "(5000,)", bytes_of(wide)); };
  for (const bool piped : {false, true}) {
    EXPECT_THAT(refusal(array(), {.piped = piped, .words = true}),
                HasSubstr("only 32 bits; pass --type u32"));
    EXPECT_TRUE(load(array(), {.type = Type::u32, .piped = piped, .words = true}).bytes ==
                bytes_of(words));
  }
  EXPECT_TRUE(load(array(), {.type = Type::i64, .words = true}).bytes == bytes_of(wide));
  EXPECT_THAT(refusal(array(), {.type = Type::u16}), HasSubstr("index 0 does not fit --type u16"));
  wide[4999] = -1;
  EXPECT_THAT(refusal(array(), {.type = Type::u32}), HasSubstr("index 4999 does not fit"));
  for (std::int64_t& word : wide) word = static_cast<std::int16_t>(word);
  EXPECT_THAT(refusal(array(), {.words = true}), HasSubstr("pass --type i16"));
  for (std::int64_t& word : wide) word &= 1;
  EXPECT_THAT(refusal(array(), {.words = true}), HasSubstr("save them as bool"));
  wide = random_words<std::int64_t>(5000);
  EXPECT_TRUE(load(array(), {.words = true}).bytes == bytes_of(wide));
}

TEST(SingleBits, ArePackedIntoWords) {
  const std::vector<std::uint8_t> bytes = random_words<std::uint8_t>(5000);
  const std::string digits = fmt::format("{:08b}", fmt::join(bytes, ""));
  std::string lines;  // As in the data of NIST's suite.
  for (std::size_t at = 0; at < digits.size(); at += 25)
    lines += "   " + digits.substr(at, 25) + '\n';
  std::string booleans = digits;
  for (char& digit : booleans) digit &= 1;
  for (const std::string& contents : {digits, lines, fmt::format("{}", fmt::join(digits, "\r\n")),
                                      npy("'|b1'", "(200, 200)", booleans)})
    EXPECT_TRUE(load(contents, {.words = true}).bytes == bytes_of(bytes));
  EXPECT_EQ(load(lines, {.n = 10, .piped = true, .words = true}).bytes,
            bytes_of(bytes).substr(0, 10));
  EXPECT_THAT(load(digits + "101", {.words = true}).said, HasSubstr("the last 3 bits"));
  EXPECT_THAT(refusal(lines + "2\n", {.words = true}),
              HasSubstr("line 1601: the text is no longer"));

  const std::vector<std::uint32_t> words = random_words<std::uint32_t>(5000);
  EXPECT_TRUE(
      load(fmt::format("{:032b}", fmt::join(words, "\n")), {.type = Type::u32, .words = true})
          .bytes == bytes_of(words));
  // These could be the words of a dead generator.
  EXPECT_THAT(refusal("0\n1\n1\n", {.type = Type::u32, .words = true}), HasSubstr("only 0 and 1"));
}

}  // namespace
}  // namespace randassay::tests
