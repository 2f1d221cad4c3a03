#include "stats/ranks/cell_kernels.hpp"

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/ranks/cell_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {

template <class Word>
CellRange find_word_cells(const CellMap<Word> map, const Word* HWY_RESTRICT words, std::size_t size,
                          std::int32_t* HWY_RESTRICT cells) {
  // The compiler vectorises these, so the map is written once for the host and the device.
  for (std::size_t i = 0; i < size; ++i) cells[i] = map.cell(words[i]);
  std::int32_t least = INT32_MAX;
  std::int32_t most = 0;
  for (std::size_t i = 0; i < size; ++i) {
    least = cells[i] < least ? cells[i] : least;
    most = cells[i] > most ? cells[i] : most;
  }
  return {least, most};
}

CellRange find_any_cells(Type word, const void* map, const void* words, std::size_t size,
                         std::int32_t* cells) {
  return visit_word(word, [&]<class Word>(Word /*zero*/) {
    return find_word_cells(*static_cast<const CellMap<Word>*>(map), static_cast<const Word*>(words),
                           size, cells);
  });
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(find_any_cells);

template <class Word>
CellRange find_cells(const CellMap<Word>& map, const Word* words, std::size_t size,
                     std::int32_t* cells) {
  return HWY_DYNAMIC_DISPATCH(find_any_cells)(type_of<Word>(), &map, words, size, cells);
}

#define RANDASSAY_INSTANTIATE(Word) \
  template CellRange find_cells(const CellMap<Word>&, const Word*, std::size_t, std::int32_t*);
RANDASSAY_FOR_EACH_WORD(RANDASSAY_INSTANTIATE)

}  // namespace randassay::stats
#endif
