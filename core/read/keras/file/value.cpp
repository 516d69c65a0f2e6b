#include "core/read/keras/file/value.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

/// Small enough that sums of a few such integers cannot overflow.
constexpr int maxInteger = 1 << 28;

const Json* memberOf(const Json* json, std::string_view key) {
    if (json == nullptr || !json->is_object()) {
        return nullptr;
    }
    const auto found = json->find(key);
    return found == json->end() ? nullptr : &*found;
}

std::string_view textOf(const Json* json) {
    return json != nullptr && json->is_string() ? json->get_ref<const std::string&>() : std::string_view();
}

/// The content of a serialised tuple, shape or array; any other value as it is.
const Json* unwrapped(const Json* json) {
    if (textOf(memberOf(json, "type")) == "ndarray") {
        return memberOf(json, "value");
    }
    const std::string_view wrapper = textOf(memberOf(json, "class_name"));
    if (wrapper != "__tuple__" && wrapper != "__numpy__" && wrapper != "__tensor__" && wrapper != "TensorShape") {
        return json;
    }
    const Json* config = memberOf(json, "config");
    if (const Json* value = memberOf(config, "value")) {
        return value;
    }
    return config != nullptr ? config : memberOf(json, "items");
}

} // namespace

Value::Value(const Json& json, std::string key) : json_(unwrapped(&json)), key_(std::move(key)) {}

bool Value::isNull() const {
    return json_ == nullptr || json_->is_null();
}

bool Value::isNumber() const {
    return json_ != nullptr && (json_->is_number() || json_->is_boolean());
}

bool Value::isText() const {
    return json_ != nullptr && json_->is_string();
}

bool Value::isList() const {
    return json_ != nullptr && json_->is_array();
}

bool Value::isObject() const {
    return json_ != nullptr && json_->is_object();
}

bool Value::isSet() const {
    return isNumber() ? flag() : isText() || std::ranges::any_of(items(), &Value::isSet);
}

bool Value::has(std::string_view key) const {
    return memberOf(json_, key) != nullptr;
}

Value Value::operator[](std::string_view key) const {
    Value member;
    member.json_ = unwrapped(memberOf(json_, key));
    member.key_ = key;
    return member;
}

std::vector<Value> Value::items() const {
    std::vector<Value> values;
    if (isList() || isObject()) {
        for (auto item = json_->begin(); item != json_->end(); ++item) {
            values.emplace_back(*item, isObject() ? item.key() : key_);
        }
    }
    return values;
}

int Value::integer(std::optional<int> fallback) const {
    const double number = real(fallback);
    if (number != std::floor(number) || std::abs(number) > maxInteger) {
        failExpecting(fmt::format("a whole number up to {}", maxInteger));
    }
    return static_cast<int>(number);
}

double Value::real(std::optional<double> fallback) const {
    if (isNull() && fallback) {
        return *fallback;
    }
    if (!isNumber()) {
        failExpecting("a number");
    }
    return json_->is_boolean() ? static_cast<double>(json_->get<bool>()) : json_->get<double>();
}

bool Value::flag(bool fallback) const {
    return isNull() ? fallback : real() != 0;
}

std::string Value::text(std::optional<std::string_view> fallback) const {
    if (!isText() && !(isNull() && fallback)) {
        failExpecting("text");
    }
    return std::string(isText() ? textOf(json_) : *fallback);
}

std::vector<int> Value::integers() const {
    if (!isList()) {
        return {integer()};
    }
    std::vector<int> numbers;
    for (const Value& item : items()) {
        numbers.push_back(item.integer());
    }
    return numbers;
}

std::vector<int> Value::extents(int axes, std::optional<int> fallback) const {
    std::vector<int> numbers = isList() ? integers() : std::vector<int>(axes, integer(fallback));
    if (sizeOf(numbers) != axes || std::ranges::any_of(numbers, [](int number) { return number < 1; })) {
        failExpecting(axes == 1 ? "a positive number" : fmt::format("{} positive numbers", axes));
    }
    return numbers;
}

Tensor Value::tensor() const {
    if (!isList()) {
        return Tensor::scalar(static_cast<float>(real()));
    }
    std::optional<Shape> rowShape;
    std::vector<double> values;
    for (const Value& item : items()) {
        const Tensor row = item.tensor();
        if (rowShape && *rowShape != row.shape()) {
            failExpecting("rows of one length");
        }
        rowShape = row.shape();
        values.insert(values.end(), row.values().begin(), row.values().end());
    }
    Shape shape = rowShape.value_or(Shape());
    shape.insert(shape.begin(), sizeOf(*json_));
    return {std::move(shape), std::move(values)};
}

std::string Value::spelling() const {
    constexpr std::size_t longest = 60;
    const std::string whole = json_ == nullptr ? "null" : json_->dump(-1, ' ', true, Json::error_handler_t::replace);
    return whole.size() > longest ? whole.substr(0, longest) + "..." : whole;
}

void Value::failExpecting(std::string_view expected) const {
    fail("'{}' is {}; expected {}", key_, json_ == nullptr ? "missing" : spelling(), expected);
}

} // namespace lutra::keras
