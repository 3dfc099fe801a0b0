// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <optional>

namespace gr::cuband::array
{

/// A stage, ready to be run over arrays.
struct recipe : basic_stage {
    using maker = std::function<std::unique_ptr<stage_runner>(const stage_site&)>;

    recipe(stream_format input, const stage_geometry& shape, maker make)
        : input(input), shape(shape), make(std::move(make))
    {
    }

    std::string name() const override { return "array"; }
    stage_geometry geometry(const stream_format& /*input*/) const override
    {
        return shape;
    }
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override
    {
        return make(site);
    }

    stream_format input;
    stage_geometry shape;
    maker make;
    bool spoils_input = false;
    /// The stage that gathers side results.
    basic_stage::sptr collector;
    std::string key;
};

/// Equal keys stand for equal recipes.
class recipe_key
{
public:
    template <class... Parts>
    explicit recipe_key(const char* function, const Parts&... parts) : text(function)
    {
        (add(parts), ...);
    }

    std::string text;

private:
    template <class T>
        requires std::is_scalar_v<T>
    void add(const T& value)
    {
        text.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    template <class T>
    void add(const std::optional<T>& value)
    {
        add(value.has_value());
        add(value.value_or(T{}));
    }

    template <class T>
    void add(const std::vector<T>& values)
    {
        add(values.size());
        text.append(reinterpret_cast<const char*>(values.data()),
                    values.size() * sizeof(T));
    }
};

} // namespace gr::cuband::array
