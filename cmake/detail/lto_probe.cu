// One multiplication and one addition: their instructions show which floating-point flags applied.
__global__ void probe(float* values) { values[0] = values[1] * values[2] + values[3]; }
