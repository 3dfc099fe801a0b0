id: cuband_stage_channelizer
label: Channelizer Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: channels
    label: Channels
    dtype: int
    default: '8'
-   id: taps
    label: Taps
    dtype: real_vector
    default: '[]'
-   id: oversample
    label: Oversample
    dtype: real
    default: '1'
-   id: select
    label: Select
    dtype: int_vector
    default: '[]'

value: ${ cuband.stage.channelizer(channels, taps, oversample, select) }

asserts:
- ${ 2 <= channels <= 65536 }
- ${ 1 <= oversample <= channels }
- ${ abs(channels / oversample - round(channels / oversample)) <= 1e-6 * channels / oversample }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.channelizer(${channels}, ${taps}, ${oversample}, ${select})
    callbacks:
    - self.${id}.set_select(${select})

documentation: |-
    Splits a stream into channels. List its ID in a GPU Chain block.

file_format: 1
