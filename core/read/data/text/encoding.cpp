#include "core/read/data/text/encoding.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>

namespace lutra {

std::string asUtf8(std::string_view bytes, const char* charset) {
    // ICU counts in 32 bits, so a large file goes through it in blocks.
    constexpr std::size_t blockBytes = 1 << 16;
    UErrorCode status = U_ZERO_ERROR;
    std::int32_t markBytes = 0;
    const std::string_view head = bytes.substr(0, blockBytes);
    const char* marked =
        ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), &markBytes, &status);
    const icu::LocalUConverterPointer from(ucnv_open(marked ? marked : charset, &status));
    const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
    std::array<UChar, 1024> pivot{};
    UChar* pivotStart = pivot.data();
    UChar* pivotEnd = pivot.data();
    std::string text;
    text.reserve(bytes.size() + 4 * std::min(bytes.size(), blockBytes));
    for (std::size_t at = markBytes; at < bytes.size(); at += blockBytes) {
        const std::string_view block = bytes.substr(at, blockBytes);
        const char* source = block.data();
        text.append(4 * (block.size() + 4), '\0');
        char* target = &text[text.size() - 4 * (block.size() + 4)];
        ucnv_convertEx(to.getAlias(), from.getAlias(), &target, text.data() + text.size(), &source,
                       source + block.size(), pivot.data(), &pivotStart, &pivotEnd, pivot.data() + pivot.size(), false,
                       at + blockBytes >= bytes.size(), &status);
        text.resize(target - text.data());
    }
    return text;
}

std::string caseless(std::string_view word) {
    UErrorCode status = U_ZERO_ERROR;
    std::string folded;
    icu::StringByteSink<std::string> sink(&folded);
    icu::Normalizer2::getNFKCCasefoldInstance(status)->normalizeUTF8(0, word, sink, nullptr, status);
    return folded;
}

} // namespace lutra
