id: cuband_chain
label: GPU Chain
category: '[cuband]'
flags: [python]

parameters:
-   id: stages
    label: Stages
    dtype: raw
    default: '[]'
-   id: channels
    label: Input Channels
    dtype: int
    default: '0'
    hide: part
-   id: vector_input
    label: Vector Input
    dtype: bool
    default: 'False'
    hide: part
-   id: vector_output
    label: Vector Output
    dtype: bool
    default: 'False'
    hide: part
-   id: input_format
    label: Input Format
    dtype: enum
    options: [cf32, cs16, cs8, cu8, f32, s16]
    option_labels: [Complex Float32, Complex Int16, Complex Int8, Complex UInt8, Real Float32, Real Int16]
    option_attributes:
        port: [complex, sc16, sc8, sc8, float, short]
    hide: part
-   id: device
    label: Device
    category: Device
    dtype: string
    default: auto
    hide: ${ 'part' if device == 'auto' else 'none' }
-   id: max_memory
    label: Max Memory (bytes)
    category: Device
    dtype: int
    default: '0'
    hide: part

inputs:
-   domain: stream
    dtype: "${ input_format.port }"
    multiplicity: "${ [1 if vector_input or s['bins'] else s['width'] for s, vector_input in [(stages[0].describe_chain(stages, str(input_format), channels)['input'], vector_input)]][0] }"
    vlen: "${ [s['width'] if vector_input or s['bins'] else 1 for s, vector_input in [(stages[0].describe_chain(stages, str(input_format), channels)['input'], vector_input)]][0] }"
-   domain: message
    id: command
    optional: true
    hide: ${ 'tuner_bank' not in [each.name() for each in stages] }

outputs:
-   domain: stream
    dtype: "${ dict(cf32='complex', cs16='sc16', cs8='sc8', f32='float', s16='short')[stages[0].describe_chain(stages, str(input_format), channels)['output']['format']] }"
    multiplicity: "${ [1 if vector_output or s['bins'] else s['width'] for s, vector_output in [(stages[0].describe_chain(stages, str(input_format), channels)['output'], vector_output)]][0] }"
    vlen: "${ [s['width'] if vector_output or s['bins'] else 1 for s, vector_output in [(stages[0].describe_chain(stages, str(input_format), channels)['output'], vector_output)]][0] }"

asserts:
- ${ len(stages) > 0 and bool(stages[0].describe_chain(stages, str(input_format), channels)) }

templates:
    imports: from gnuradio import cuband
    make: |-
        cuband.chain(
            ${stages}, vector_input=${vector_input}, vector_output=${vector_output},
            channels=${channels},
            device=${device}, input_format='${input_format}', max_memory=${max_memory})

documentation: |-
    Runs stages in a row with one upload and one download. Add the stage blocks, then
    list their IDs here, such as [split, demodulate]. The ports follow from them.

    Input Channels 0 takes what the stages need. With a tuner bank among the stages,
    command is that block's port.

file_format: 1
