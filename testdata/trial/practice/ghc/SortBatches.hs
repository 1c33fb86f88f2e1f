-- Planted: the nursery is smaller than one batch, so every batch is copied before it dies.
import Control.Exception (evaluate)
import Data.List (sort)
import Work

main :: IO ()
main = forM_ [1 .. 400] $ \seed -> evaluate (sum (sort [spin 3 (seed * i) | i <- [1 .. 6000]]))
