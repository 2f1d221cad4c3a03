// Reads values of any element type as one of four "words" (float, double, int64, uint64), and
// orders words by integer keys. Algorithms on ranks are written for words alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>

#include <randassay/array.hpp>
#include <randassay/portability.hpp>
#include <randassay/view.hpp>

namespace randassay::stats {

template <class Word>
using Key = std::conditional_t<sizeof(Word) == 4, std::int32_t, std::int64_t>;

// Keys compare as their words do: both zeros have one key, and infinities are ordinary. A NaN's
// key lies beyond that of the infinity of its sign.
template <class Word>
RANDASSAY_HOST_DEVICE Key<Word> key_of(Word word) {
  constexpr auto kSign = std::numeric_limits<Key<Word>>::min();
  const auto bits = bit_cast<Key<Word>>(word);
  if constexpr (std::is_floating_point_v<Word>) {
#ifdef RANDASSAY_DEVICE_PASS
    return bits < 0 ? kSign - bits : bits;
#else  // The same without a branch, which a CPU would mispredict for half of a symmetric sample.
    const Key<Word> negative = bits >> (8 * sizeof(Word) - 1);
    return ((bits & ~kSign) ^ negative) - negative;
#endif
  }
  return std::is_signed_v<Word> ? bits : bits ^ kSign;
}

// key_of is its own inverse on the bits.
template <class Word>
Word word_of(Key<Word> key) {
  return bit_cast<Word>(key_of(bit_cast<Word>(key)));
}

template <class Word, class T>
RANDASSAY_HOST_DEVICE Word to_word(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<Word>(value);  // NOLINT(bugprone-signed-char-misuse): i8 is a number.
  } else {
    return static_cast<Word>(static_cast<float>(value));
  }
}

// The narrowest word that holds every value of a type, or of both samples. The second throws if
// there is none, as for integers beyond 2^53 beside floats.
Type word_type(Type type);
Type word_type(View a, View b);

template <class F>
decltype(auto) visit_word(Type word, F&& f) {
  if (word == Type::f32) return f(float{});
  if (word == Type::f64) return f(double{});
  if (word == Type::i64) return f(std::int64_t{});
  return f(std::uint64_t{});
}

#define RANDASSAY_FOR_EACH_WORD(F) F(float) F(double) F(std::int64_t) F(std::uint64_t)

// Writes host values to `out` as words of that type.
void convert(View values, Type word, void* out);

// Host values as words: in place if they are of that type, else converted into `room`.
template <class Word>
std::span<const Word> words_of(View values, Word* room) {
  if (values.type() == type_of<Word>()) return {values.as<Word>(), values.size()};
  convert(values, type_of<Word>(), room);
  return {room, values.size()};
}

// One value, from any memory.
double value_at(View values, std::size_t index);

// The index of the first NaN, or the size if there is none.
std::size_t first_nan(View values);

// Throws an Error that gives the index of the first NaN, if there is one.
void refuse_nan(View values, std::string_view name);
void refuse_empty(View values, std::string_view name);

void sort_keys(std::int32_t* keys, std::size_t size);
void sort_keys(std::int64_t* keys, std::size_t size);

// The keys of a sample in any memory, in order. Throws if it is empty or holds a NaN.
template <class Word>
void write_sorted_keys(View values, std::string_view name, Key<Word>* keys);

template <class Word>
Buffer<Key<Word>> sorted_keys(View values, std::string_view name) {
  Buffer<Key<Word>> keys(values.size(), Memory::host);
  write_sorted_keys<Word>(values, name, keys.data());
  return keys;
}

}  // namespace randassay::stats
