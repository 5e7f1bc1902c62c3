func.func @main(%arg0: tensor<3x4xf32>) -> tensor<3x4xf32> {
      %0 = stablehlo.multiply %arg0, %arg0 : tensor<3x4xf32>
      return %0 : tensor<3x4xf32>
    }