-- Planted: performGC after every job, with a table alive.
import Control.Exception (evaluate)
import qualified Data.IntMap.Strict as Map
import System.Mem (performGC)
import Work

main :: IO ()
main = do
  table <- evaluate (Map.fromList [(i, i) | i <- [1 .. 200000 :: Int]])
  forM_ [1 .. 50] $ \n -> request "job" n (crunch 80 >> performGC)
  print (Map.size table)
