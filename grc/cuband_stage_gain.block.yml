id: cuband_stage_gain
label: Gain Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: factor
    label: Factor
    dtype: real
    default: '1'

value: ${ cuband.stage.gain(factor) }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.gain(${factor})
    callbacks:
    - self.${id}.set_factor(${factor})

documentation: |-
    Multiplies by a real factor. List its ID in a GPU Chain block.

file_format: 1
