#pragma once

#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lutra::cli {

struct Handover;

inline constexpr int largestInt = std::numeric_limits<int>::max();

/// A command line that makes no sense, whatever the files hold. It ends the program with exit code 2.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What the user gave for each option, by the option's name: "--input" or "SOURCE".
class Arguments {
public:
    Arguments() = default;
    explicit Arguments(Handover* handover) : handover_(handover) {}

    void add(const std::string& option, std::string value);

    bool has(std::string_view option) const { return values_.contains(option); }
    /// Every value, in the order given.
    const std::vector<std::string>& all(std::string_view option) const;
    std::string text(std::string_view option, std::string_view fallback = {}) const;
    /// Both throw a UsageError if the value is not a number in the range.
    std::optional<int> integer(std::string_view option, int least, int most) const;
    std::optional<double> real(std::string_view option, double least, double most) const;
    /// Null unless another program runs the command in its own process.
    Handover* handover() const { return handover_; }

private:
    Handover* handover_ = nullptr;
    std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

} // namespace lutra::cli
