// A Report as JSON, format 1, and back. Each struct lists its members once, for both directions.
#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include <randassay/report.hpp>

namespace randassay {
namespace {

using Json = nlohmann::ordered_json;

constexpr double kLargest = std::numeric_limits<double>::max();

template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

void members(auto& io, Is<Effect> auto& effect) {
  io("quantity", effect.quantity);
  io("seen", effect.seen);
  io("due", effect.due);
}

void members(auto& io, Is<Place> auto& place) {
  io("first", place.first);
  io("last", place.last);
  io("lag", place.lag);
  io("axis", place.axis);
  io("period", place.period);
  io("index", place.index);
  io("low", place.low);
  io("high", place.high);
  io("parameter", place.parameter);
}

void members(auto& io, Is<Check> auto& check) {
  io("name", check.name);
  io("statistic", check.statistic);
  io.derived("p_value", check.p_value());
  io.decimal_logarithm("log10_p", check.log_p);
  io("verdict", check.verdict);
  io("detail", check.detail);
  io("log_p", check.log_p);
  io("log_threshold", check.log_threshold);
  io("weight", check.weight);
  io("accepted", check.accepted);
  io("violations", check.violations);
  io("effect", check.effect);
  io("place", check.place);
}

void members(auto& io, Is<PowerClaim> auto& claim) {
  io("check", claim.check);
  io("defect", claim.defect);
  io("size", claim.size);
  io("unit", claim.unit);
  io("scope", claim.scope);
}

void members(auto& io, Is<Estimate> auto& estimate) {
  io("name", estimate.name);
  io("value", estimate.value);
  io("error", estimate.error);
  io("due", estimate.due);
}

void members(auto& io, Is<Diagnosis> auto& diagnosis) {
  io("kind", diagnosis.kind);
  io("text", diagnosis.text);
  io.unless_empty("fitted", diagnosis.fitted);
  io("estimates", diagnosis.estimates);
  io("place", diagnosis.place);
  io("title", diagnosis.title);
  io.unless_empty("origin", diagnosis.origin);
  io.unless_empty("consequence", diagnosis.consequence);
  io.unless_empty("advice", diagnosis.advice);
  io("checks", diagnosis.checks);
  io.unless_empty("also", diagnosis.also);
}

void members(auto& io, Is<Cell> auto& cell) {
  io("row", cell.row);
  io("column", cell.column);
  io("verdict", cell.verdict);
  io("detail", cell.detail);
  io("repeat", cell.repeat);
  io("accepted", cell.accepted);
  io("diagnosis", cell.diagnosis);
}

void members(auto& io, Is<Report> auto& report) {
  io.derived("format", 1);
  io("subject", report.subject);
  io("verdict", report.verdict);
  io("diagnosis", report.diagnosis);
  io("interrupted", report.interrupted);
  io("enough_data", report.enough_data);
  io("n", report.n);
  io("type", report.type);
  io.unless_empty("shape", report.shape);
  io("seed", report.seed);
  io("alpha", report.alpha);
  io("checks", report.checks);
  io("notes", report.notes);
  io("power", report.power);
  io("power_claims", report.power_claims);
  io("facts", report.facts);
  io("repeat", report.repeat);
  io("seconds", report.seconds);
  io.unless_empty("version", report.version);
  io.unless_empty("cells", report.cells);
}

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_same_v<T, std::string>;

class Writer {
 public:
  template <class T>
  void operator()(const char* key, const T& value) {
    object_[key] = write(value);
  }
  template <class T>
  void operator()(const char* key, const std::optional<T>& value) {
    if (value) (*this)(key, *value);
  }
  void derived(const char* key, const auto& value) { (*this)(key, value); }
  void decimal_logarithm(const char* key, double log) { (*this)(key, log / std::log(10.0)); }
  void unless_empty(const char* key, const auto& value) {
    if (!value.empty()) (*this)(key, value);
  }

  template <class T>
  static Json write(const T& value) {
    if constexpr (Scalar<T>) {
      return value;
    } else if constexpr (std::is_same_v<T, double>) {
      // JSON has no infinity, so the nearest double stands for it. NaN becomes null.
      return std::clamp(value, -kLargest, kLargest);
    } else if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else if constexpr (std::is_same_v<T, std::vector<Fact>>) {
      Json facts = Json::object();
      for (const Fact& fact : value) facts[fact.name] = fact.value;
      return facts;
    } else if constexpr (std::ranges::range<T>) {
      Json items = Json::array();
      for (const auto& item : value) items.push_back(write(item));
      return items;
    } else {
      Writer writer;
      members(writer, value);
      return writer.object_;
    }
  }

 private:
  Json object_ = Json::object();
};

// A key that is missing leaves its member as it is, since later versions add keys.
class Reader {
 public:
  explicit Reader(const Json& object) : object_(object) {}

  template <class T>
  void operator()(const char* key, T& value) {
    if (object_.contains(key)) read(object_[key], value);
  }
  template <class T>
  void operator()(const char* key, std::optional<T>& value) {
    if (object_.contains(key)) read(object_[key], value.emplace());
  }
  void derived(const char* /*key*/, const auto& /*value*/) {}
  void decimal_logarithm(const char* key, double& log) {
    (*this)(key, log);
    log *= std::log(10.0);
  }
  void unless_empty(const char* key, auto& value) { (*this)(key, value); }

  template <class T>
  static void read(const Json& json, T& value) {
    if constexpr (Scalar<T>) {
      json.get_to(value);
    } else if constexpr (std::is_same_v<T, double>) {
      value = json.is_null() ? NAN : json.get<double>();
      if (std::abs(value) == kLargest) value = std::copysign(HUGE_VAL, value);
    } else if constexpr (std::is_same_v<T, Type>) {
      value = parse_type(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, Verdict>) {
      value = Verdict::inconclusive;
      for (const Verdict each : {Verdict::pass, Verdict::fail}) {
        if (json.get<std::string>() == name_of(each)) value = each;
      }
    } else if constexpr (std::is_same_v<T, std::vector<Fact>>) {
      for (const auto& fact : json.items())
        value.push_back({fact.key(), fact.value().template get<std::string>()});
    } else if constexpr (std::ranges::range<T>) {
      for (const Json& item : json) read(item, value.emplace_back());
    } else {
      Reader reader(json);
      members(reader, value);
    }
  }

 private:
  const Json& object_;
};

}  // namespace

std::string to_json(const Report& report) {
  return Writer::write(report).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Report from_json(std::string_view json) {
  Report report;
  try {
    const Json object = Json::parse(json);
    if (object.at("format") != 1) throw InputError("the report is not of format 1");
    report.enough_data = object.at("verdict") != name_of(Verdict::inconclusive);
    Reader::read(object, report);
  } catch (const Json::exception& error) {
    throw InputError(std::string("this is no JSON report: ") + error.what());
  }
  return report;
}

}  // namespace randassay
