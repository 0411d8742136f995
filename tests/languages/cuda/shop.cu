__constant__ int rate = 20;  // <- def variable rate

struct Line {  // <- def struct Line +2
  __host__ __device__ int price() const { return rate; }  // <- def method Line.price; target Line.price
};

template <int Size>  // <- def function total +3; target total
__global__ void total(const Line* lines, int* sums) {
  sums[threadIdx.x] = lines[threadIdx.x].price();  // <- call Line.price
}

int blocks() { return 4; }  // <- def function blocks; target blocks

void checkout(const Line* lines, int* sums) {  // <- def function checkout +2
  total<8><<<blocks(), 256>>>(lines, sums);  // <- call total; call blocks
}
