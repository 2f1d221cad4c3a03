// What real.hpp defines, for vectors of Highway's current target. It is included once for each.

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;

// Formulas are long chains of dependent steps, so two vectors go through them side by side.
struct Real {
  static constexpr std::size_t kLanes = 2 * hn::MaxLanes(Tag());

  Real() = default;
  HWY_INLINE Real(double x) : first(hn::Set(Tag(), x)), second(first) {}
  HWY_INLINE Real(Vector one, Vector other) : first(one), second(other) {}

  static HWY_INLINE Real load(const double* from) {
    return {hn::Load(Tag(), from), hn::Load(Tag(), from + kLanes / 2)};
  }
  HWY_INLINE void store(double* to) const {
    hn::Store(first, Tag(), to);
    hn::Store(second, Tag(), to + kLanes / 2);
  }
  HWY_INLINE void store(float* to) const {
    const hn::Rebind<float, Tag> narrow;
    hn::Store(hn::DemoteTo(narrow, first), narrow, to);
    hn::Store(hn::DemoteTo(narrow, second), narrow, to + kLanes / 2);
  }
  HWY_INLINE double sum() const {
    return hn::GetLane(hn::SumOfLanes(Tag(), hn::Add(first, second)));
  }

  Vector first;
  Vector second;
};

struct Mask {
  hn::Mask<Tag> first;
  hn::Mask<Tag> second;
};

#define RANDASSAY_FOR_BOTH(Result, name, Operand, operation)                     \
  HWY_INLINE Result name(Operand a, Operand b) {                                 \
    return {hn::operation(a.first, b.first), hn::operation(a.second, b.second)}; \
  }
RANDASSAY_FOR_BOTH(Real, operator+, Real, Add)
RANDASSAY_FOR_BOTH(Real, operator-, Real, Sub)
RANDASSAY_FOR_BOTH(Real, operator*, Real, Mul)
RANDASSAY_FOR_BOTH(Real, operator/, Real, Div)
RANDASSAY_FOR_BOTH(Real, min, Real, Min)
RANDASSAY_FOR_BOTH(Real, max, Real, Max)
RANDASSAY_FOR_BOTH(Mask, operator==, Real, Eq)
RANDASSAY_FOR_BOTH(Mask, operator<, Real, Lt)
RANDASSAY_FOR_BOTH(Mask, operator<=, Real, Le)
RANDASSAY_FOR_BOTH(Mask, operator>, Real, Gt)
RANDASSAY_FOR_BOTH(Mask, operator>=, Real, Ge)
RANDASSAY_FOR_BOTH(Mask, operator&, Mask, And)
RANDASSAY_FOR_BOTH(Mask, operator|, Mask, Or)
#undef RANDASSAY_FOR_BOTH

HWY_INLINE Mask operator!(Mask a) { return {hn::Not(a.first), hn::Not(a.second)}; }
HWY_INLINE Mask operator!=(Real a, Real b) { return !(a == b); }
HWY_INLINE Real operator-(Real x) { return {hn::Neg(x.first), hn::Neg(x.second)}; }
HWY_INLINE Real& operator+=(Real& a, Real b) { return a = a + b; }
HWY_INLINE Real& operator*=(Real& a, Real b) { return a = a * b; }

HWY_INLINE Real select(Mask mask, Real yes, Real no) {
  return {hn::IfThenElse(mask.first, yes.first, no.first),
          hn::IfThenElse(mask.second, yes.second, no.second)};
}
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Tag(), hn::Or(mask.first, mask.second)); }

HWY_INLINE Real abs(Real x) { return {hn::Abs(x.first), hn::Abs(x.second)}; }
HWY_INLINE Real floor(Real x) { return {hn::Floor(x.first), hn::Floor(x.second)}; }
HWY_INLINE Real sqrt(Real x) { return {hn::Sqrt(x.first), hn::Sqrt(x.second)}; }
HWY_INLINE Real octave_of(Real x) {
  const Vector exponent = hn::Set(Tag(), HUGE_VAL);
  return {hn::And(x.first, exponent), hn::And(x.second, exponent)};
}

inline Real exp_within(Real x) { return {hn::Exp(Tag(), x.first), hn::Exp(Tag(), x.second)}; }

// These are called, not inlined, which keeps the code of twenty laws small.
#define RANDASSAY_FOR_BOTH(name, function)                                \
  HWY_NOINLINE inline Real name(const Real& x) {                          \
    return {hn::function(Tag(), x.first), hn::function(Tag(), x.second)}; \
  }
RANDASSAY_FOR_BOTH(log_within, Log)
RANDASSAY_FOR_BOTH(log1p_within, Log1p)
RANDASSAY_FOR_BOTH(atan, Atan)
#undef RANDASSAY_FOR_BOTH
