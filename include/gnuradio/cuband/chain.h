// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stream_block.h>

namespace gr::cuband
{

/*!
 * \brief Any stages in a row, with one upload and one download.
 *
 * After a stage that makes many channels, the next ones run on all of them. Keep your
 * pointers to the stages: their setters work while the chain runs. With a tuner_bank
 * among them, the chain has that block's "command" port.
 */
class CUBAND_API chain : public stream_block
{
public:
    using sptr = std::shared_ptr<chain>;

    /// \throws std::invalid_argument that names both stages, if two do not fit
    static sptr make(const std::vector<basic_stage::sptr>& stages,
                     const port_layout& layout = {}, const block_options& options = {});

protected:
    chain(const std::string& name, const std::vector<basic_stage::sptr>& stages,
          const port_layout& layout, const block_options& options);
};

/// A chain of one stage. The named blocks add their `make` and pass on their setters.
template <class Stage>
class CUBAND_API preset : public chain
{
protected:
    preset(std::shared_ptr<Stage> stage, const port_layout& layout,
           const block_options& options)
        : chain(stage->name(), { stage }, layout, options), d_stage(std::move(stage))
    {
    }

    template <class Block, class... Arguments>
    static std::shared_ptr<Block> build(const port_layout& layout,
                                        const block_options& options,
                                        const Arguments&... arguments)
    {
        return std::shared_ptr<Block>(
            new Block(std::make_shared<Stage>(arguments...), layout, options));
    }

    std::shared_ptr<Stage> d_stage;
};

} // namespace gr::cuband
