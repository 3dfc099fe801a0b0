id: cuband_stage_pack
label: Pack Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: format
    label: Format
    dtype: enum
    options: [cs16, cs8, s16]

value: ${ cuband.stage.pack(str(format)) }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.pack('${format}')

documentation: |-
    Rounds to integers with full scale 1.0, and saturates. List its ID in a GPU Chain
    block.

file_format: 1
