// Reads and writes any value that lists its members once, in a fields() function.
// Only source files include this: nlohmann-json stays out of every other header.
#pragma once

#include "model/errors.h"
#include "model/text.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <optional>

namespace clscope::json {

using In = nlohmann::json;
using Out = nlohmann::ordered_json;

template <class Value>
concept Optional = std::same_as<Value, std::optional<typename Value::value_type>>;
template <class Value>
concept List = std::same_as<Value, std::vector<typename Value::value_type>>;
template <class Value>
concept Map = requires { typename Value::mapped_type; };

/// Specialise for a value that is not a record, a list, a map or a scalar.
template <class Value>
struct Custom;
template <class Value>
concept Customised = requires { &Custom<Value>::write; };

/// Specialise with `static constexpr std::array all`, in the enumeration's order.
template <class Enum>
struct Names;

template <class Value>
Out write(const Value& value);
template <class Value>
void read(const In& in, Value& value);

struct Writer {
    Out out = Out::object();

    template <class Value>
    void operator()(const char* key, const Value& value)
    {
        out[key] = write(value);
    }
    template <class Value>
    void required(const char* key, const Value& value)
    {
        (*this)(key, value);
    }
    template <class Value>
    void unlessEmpty(const char* key, const Value& value)
    {
        if constexpr (std::is_arithmetic_v<Value>) {
            if (value != Value())
                (*this)(key, value);
        } else if (!value.empty()) {
            (*this)(key, value);
        }
    }
    /// Written for other programs; not read back.
    template <class Value>
    void derived(const char* key, const Value& value)
    {
        (*this)(key, value);
    }
};

/// Ignores unknown keys. A missing key leaves the default.
struct Reader {
    const In& in;

    template <class Value>
    void operator()(const char* key, Value& value)
    {
        try {
            if (const auto found = in.find(key); found != in.end())
                read(*found, value);
        } catch (const InputError& error) {
            throw InputError(std::string(key) + ": " + error.what());
        }
    }
    template <class Value>
    void required(const char* key, Value& value)
    {
        if (!in.contains(key))
            throw InputError(std::string(key) + " is missing");
        (*this)(key, value);
    }
    template <class Value>
    void unlessEmpty(const char* key, Value& value)
    {
        (*this)(key, value);
    }
    template <class Value>
    void derived(const char*, const Value&)
    {
    }
};

inline void expect(bool holds, const char* what)
{
    if (!holds)
        throw InputError(std::string("expected ") + what);
}

template <class Value>
Out write(const Value& value)
{
    if constexpr (Customised<Value>) {
        return Custom<Value>::write(value);
    } else if constexpr (std::is_floating_point_v<Value>) {
        return value == std::floor(value) && std::abs(value) < 1e15 ? Out(static_cast<std::int64_t>(value))
                                                                    : Out(value);
    } else if constexpr (std::is_arithmetic_v<Value> || std::is_convertible_v<Value, std::string>) {
        return value;
    } else if constexpr (std::is_enum_v<Value>) {
        return Names<Value>::all[static_cast<std::size_t>(value)];
    } else if constexpr (Optional<Value>) {
        return value ? write(*value) : Out();
    } else if constexpr (List<Value>) {
        Out out = Out::array();
        for (const auto& item : value)
            out.push_back(write(item));
        return out;
    } else if constexpr (Map<Value>) {
        Out out = Out::object();
        for (const auto& [key, item] : value)
            out[key] = write(item);
        return out;
    } else {
        Writer writer;
        fields(writer, const_cast<Value&>(value)); // one list of members serves both directions
        return std::move(writer.out);
    }
}

template <class Value>
void read(const In& in, Value& value)
{
    if constexpr (Customised<Value>) {
        Custom<Value>::read(in, value);
    } else if constexpr (std::same_as<Value, bool>) {
        expect(in.is_boolean(), "true or false");
        value = in.get<bool>();
    } else if constexpr (std::is_floating_point_v<Value>) {
        expect(in.is_number(), "a number");
        value = in.get<double>();
    } else if constexpr (std::is_integral_v<Value>) {
        // Other programs may rewrite 4096 as 4096.0.
        const double number = in.is_number() ? in.get<double>() : -1;
        const auto most = static_cast<double>(std::numeric_limits<Value>::max());
        expect(number >= 0 && number == std::floor(number) &&
                   (in.is_number_unsigned() ? number <= most : number < most),
               "a whole number");
        value = in.get<Value>();
    } else if constexpr (std::same_as<Value, std::string>) {
        expect(in.is_string(), "text");
        value = in.get<std::string>();
    } else if constexpr (std::is_enum_v<Value>) {
        const auto& names = Names<Value>::all;
        const auto found = std::find(names.begin(), names.end(), in.is_string() ? in.get<std::string>() : "");
        if (found == names.end())
            throw InputError("expected one of " + join({names.begin(), names.end()}));
        value = static_cast<Value>(found - names.begin());
    } else if constexpr (Optional<Value>) {
        value.reset();
        if (!in.is_null())
            read(in, value.emplace());
    } else if constexpr (List<Value>) {
        expect(in.is_array(), "a list");
        value.clear();
        for (const auto& item : in)
            read(item, value.emplace_back());
    } else if constexpr (Map<Value>) {
        expect(in.is_object(), "an object");
        // Other programs may add keys anywhere; those that are not ours to read are passed over.
        for (const auto& [key, item] : in.items())
            if (item.is_number() || !std::is_arithmetic_v<typename Value::mapped_type>)
                read(item, value[key]);
    } else {
        expect(in.is_object(), "an object");
        Reader reader{in};
        fields(reader, value);
    }
}

/// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Out& out, int indent = -1);

} // namespace clscope::json
