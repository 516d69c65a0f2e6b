#pragma once

#include "core/model/tensor.hpp"
#include "core/read/containers/json.hpp"

#include <optional>

namespace lutra::keras {

/// A view of one value of a Keras configuration. It sees through the wrappers that Keras puts around tuples and
/// arrays, and a value that is absent is null. A value of the wrong type is an Error that names its key.
class Value {
public:
    Value() = default;
    /// `json` must outlive the view.
    Value(const Json& json, std::string key);

    const std::string& key() const { return key_; }
    bool isNull() const;
    /// Booleans count as numbers, as they do in Python.
    bool isNumber() const;
    bool isText() const;
    bool isList() const;
    bool isObject() const;
    /// False for null, false, 0, and lists and objects that hold nothing else.
    bool isSet() const;

    bool has(std::string_view key) const;
    Value operator[](std::string_view key) const;
    /// The items of a list, or the members of an object by their keys' order; nothing for any other value.
    std::vector<Value> items() const;
    /// This value, or `other` if this one is null.
    Value orElse(const Value& other) const { return isNull() ? other : *this; }

    /// Each of these gives the fallback, if there is one, for null.
    int integer(std::optional<int> fallback = {}) const;
    double real(std::optional<double> fallback = {}) const;
    bool flag(bool fallback = false) const;
    std::string text(std::optional<std::string_view> fallback = {}) const;
    /// A list of integers, or a single one.
    std::vector<int> integers() const;
    /// One positive integer an axis; a single one serves all axes.
    std::vector<int> extents(int axes, std::optional<int> fallback = {}) const;
    /// A number, or nested lists of numbers, rounded to float32.
    Tensor tensor() const;

    /// Shortened JSON, for messages.
    std::string spelling() const;
    [[noreturn]] void failExpecting(std::string_view expected) const;

private:
    const Json* json_ = nullptr;
    std::string key_;
};

} // namespace lutra::keras
