id: cuband_stage_magnitude
label: Magnitude Stage
category: '[cuband]/Stages'
flags: [show_id, python]

value: ${ cuband.stage.magnitude() }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.magnitude()

documentation: |-
    Gives the magnitude of each sample. List its ID in a GPU Chain block.

file_format: 1
