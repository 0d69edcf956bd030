// One compiled RMSNorm serves rows that are aligned, odd, too short for vectors and too long for
// registers.
// DEFINE: %{shapes} = -i 'random sizes [5, 4096]' --next -i 'random sizes [33, 197] offset 1' \
// DEFINE:   --next -i 'random sizes [70, 3]' --next -i 'random sizes [2, 40000]'
// RUN: %if compiler %{ weft-run %s --check -q %{shapes} %}
// RUN: %if gpu %{ weft-run %s --check -q %{shapes} --device=cuda %}

func.func @main(%in: tensor<?x?xbf16>) -> tensor<?x?xbf16> {
  %rows = nd.dim %in, 0 : tensor<?x?xbf16>
  %columns = nd.dim %in, 1 : tensor<?x?xbf16>
  %length = arith.index_cast %columns : index to i64
  %count = arith.sitofp %length : i64 to f32
  %x = arith.extf %in : tensor<?x?xbf16> to tensor<?x?xf32>
  %squares = arith.mulf %x, %x : tensor<?x?xf32>
  %sum = nd.reduce sum %squares [1] : tensor<?x?xf32> -> tensor<?xf32>
  %counts = nd.broadcast %count [] to [%rows] : f32 -> tensor<?xf32>
  %mean = arith.divf %sum, %counts : tensor<?xf32>
  %scale = math.rsqrt %mean : tensor<?xf32>
  %scales = nd.broadcast %scale [0] to [%rows, %columns] : tensor<?xf32> -> tensor<?x?xf32>
  %y = arith.mulf %x, %scales : tensor<?x?xf32>
  %out = arith.truncf %y : tensor<?x?xf32> to tensor<?x?xbf16>
  return %out : tensor<?x?xbf16>
}
