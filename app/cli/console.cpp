#include "app/cli/console.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ostream>

namespace lutra::cli {
namespace {

/// The number of characters of UTF-8 text.
std::size_t widthOf(std::string_view text) {
    return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// Names come from users' files, and must not steer the terminal. `spell` gives what stands for a control character.
template <typename Spell>
std::string withoutControls(std::string_view text, const Spell& spell) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : '\0');
        const bool isLayout = byte == '\n' || byte == '\t' || (byte == '\r' && next == '\n');
        if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {
            result += spell(next);
            ++at;
        } else if ((byte < ' ' && !isLayout) || byte == 0x7f) {
            result += spell(byte);
        } else {
            result += text[at];
        }
    }
    return result;
}

std::string printable(std::string_view text) {
    return withoutControls(text, [](unsigned char) { return '?'; });
}

} // namespace

Console::Console(std::ostream& results, std::ostream& messages, bool isTerminal, std::stop_token stop)
    : results_(results), messages_(messages), isTerminal_(isTerminal), stop_(std::move(stop)) {}

Job Console::job(std::string activity) {
    return {.stop = stop_,
            .progress =
                [this, name = std::move(activity)](double share) {
                    const std::scoped_lock lock(mutex_);
                    showProgress(name, share);
                },
            .threads = threads_};
}

void Console::write(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    clearProgress();
    results_ << printable(text);
}

void Console::printJson(const nlohmann::ordered_json& value) {
    const std::string json = value.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
    write(withoutControls(json, [](unsigned char code) { return fmt::format("\\u{:04x}", code); }));
}

void Console::printTable(std::string_view alignment, const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], widthOf(row[column]));
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - widthOf(row[column]), ' ');
            const bool right = column < alignment.size() && alignment[column] == 'r';
            line += right ? padding + row[column] : row[column] + padding;
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        std::replace(line.begin(), line.end(), '\n', '?');
        write(line + '\n');
    }
}

void Console::notice(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    if (said_.insert(text).second) {
        showNotice(text);
    }
}

void Console::notices(const Notices& texts) {
    for (const std::string& text : texts) {
        notice(text);
    }
}

void Console::log(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    showLog(line);
}

void Console::error(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    clearProgress();
    messages_ << "error: " << printable(text) << '\n';
}

bool Console::finish() {
    const std::scoped_lock lock(mutex_);
    clearProgress();
    return results_.flush().good();
}

void Console::showNotice(const std::string& text) {
    clearProgress();
    messages_ << "notice: " << printable(text) << '\n';
}

void Console::showLog(std::string_view line) {
    clearProgress();
    messages_ << printable(line) << '\n';
}

void Console::showProgress(const std::string& activity, double share) {
    using namespace std::chrono_literals;
    if (Clock::now() - lastProgress_ < (isTerminal_ ? 200ms : 5000ms)) {
        return;
    }
    lastProgress_ = Clock::now();
    clearProgress();
    const std::string line = fmt::format("{}: {:.0f}%", activity, 100 * share);
    messages_ << line << (isTerminal_ ? "" : "\n") << std::flush;
    progressWidth_ = isTerminal_ ? widthOf(line) : 0;
}

void Console::clearProgress() {
    if (progressWidth_ > 0) {
        messages_ << '\r' << std::string(progressWidth_, ' ') << '\r' << std::flush;
        progressWidth_ = 0;
    }
}

} // namespace lutra::cli
