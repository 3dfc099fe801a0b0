id: cuband_stage_matrix_multiply
label: Matrix Multiply Stage
category: '[cuband]/Stages'
flags: [show_id, python]

parameters:
-   id: matrix
    label: Matrix
    dtype: raw
    default: '[[1, 0], [0, 1]]'

value: ${ cuband.stage.matrix_multiply(matrix) }

asserts:
- ${ len(set(map(len, matrix))) == 1 }

templates:
    imports: from gnuradio import cuband
    var_make: |-
        self.${id} = ${id} = cuband.stage.matrix_multiply(${matrix})
    callbacks:
    - self.${id}.set_matrix(${matrix})

documentation: |-
    Mixes channels by a matrix of weights. List its ID in a GPU Chain block.

file_format: 1
