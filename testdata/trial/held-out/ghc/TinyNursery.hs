-- Planted: a nursery of a few blocks, under threads that each build and drop a small map.
import Control.Exception (evaluate)
import qualified Data.Map.Strict as Map
import Work

main :: IO ()
main = sleep 1000 >> together (map indexer [1 .. 5]) >> sleep 1000
  where
    indexer w = do
      label ("indexer-" ++ show w)
      forM_ [1 .. 300] $ \n ->
        evaluate (Map.size (Map.fromList [(show (spin 2 (w * n + i) `mod` 99991), i) | i <- [1 .. 1000]]))
