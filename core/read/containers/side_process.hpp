#pragma once

#include "core/base/error.hpp"

#include <mutex>
#include <optional>
#include <tuple>

namespace lutra {

/// One end of the connection to a side process. Throws Broken if the other end has gone.
class Wire {
public:
    struct Broken {};

    explicit Wire(int socket) : socket_(socket) {}

    /// Carries plain values, texts, lists, optionals, and structs for which `fieldsToCarry` gives a tuple of
    /// references.
    template <typename Value>
    void send(const Value& value) {
        carry(const_cast<Value&>(value), true);
    }
    template <typename Value>
    Value receive() {
        Value value{};
        carry(value, false);
        return value;
    }

private:
    template <typename Value>
    void carry(Value& value, bool sending) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            carryBytes(static_cast<void*>(&value), sizeof value, sending);
        } else if constexpr (requires { value.has_value(); }) {
            char present = value.has_value();
            carry(present, sending);
            if (present != 0) {
                carry(sending ? *value : value.emplace(), sending);
            }
        } else if constexpr (requires { value.resize(0); }) {
            std::uint32_t size = static_cast<std::uint32_t>(value.size());
            carry(size, sending);
            if (!sending) {
                value.resize(size);
            }
            if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
                carryBytes(value.data(), size * sizeof(typename Value::value_type), sending);
            } else {
                for (auto& element : value) {
                    carry(element, sending);
                }
            }
        } else {
            std::apply([&](auto&... fields) { (carry(fields, sending), ...); }, fieldsToCarry(value));
        }
    }
    void carryBytes(void* bytes, std::size_t count, bool sending) const;

    int socket_;
};

/// A copy of this process, made with this object, that runs functions which may crash or never return. Pointers to what
/// existed by then hold in both. Any thread may call.
class SideProcess {
public:
    /// A call that crashes or takes more than `cpuSeconds` throws an Error of the text `failure`, as do all after it.
    SideProcess(double cpuSeconds, std::string failure);
    ~SideProcess();
    SideProcess(const SideProcess&) = delete;
    SideProcess& operator=(const SideProcess&) = delete;

    /// Returns what `Function` returns there, or throws its Error.
    template <auto Function, typename... Arguments>
    auto call(const Arguments&... arguments) {
        const std::lock_guard lock(mutex_);
        try {
            Wire wire(socket_);
            wire.send<Request>(&answer<Function, Arguments...>);
            (wire.send(arguments), ...);
            if (const auto error = wire.receive<std::string>(); !error.empty()) {
                throw Error(error);
            }
            return wire.receive<decltype(Function(arguments...))>();
        } catch (const Wire::Broken&) {
            throw Error(failure_);
        }
    }

private:
    using Request = void (*)(Wire&);

    template <auto Function, typename... Arguments>
    static void answer(Wire& wire) {
        const auto result = std::apply(Function, std::tuple<Arguments...>{wire.receive<Arguments>()...});
        wire.send(std::string());
        wire.send(result);
    }
    [[noreturn]] static void serve(int socket, double cpuSeconds);

    std::mutex mutex_;
    std::string failure_;
    int socket_ = -1;
    int process_ = 0;
};

/// For a function in a side process that knows how long its next step may take.
void allowCpuSeconds(double seconds);

} // namespace lutra
