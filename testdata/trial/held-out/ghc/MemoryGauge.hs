-- Planted: a monitoring thread forces a major collection on a timer, while workers run.
import Control.Exception (evaluate)
import qualified Data.Set as Set
import System.Mem (performMajorGC)
import Work

main :: IO ()
main = do
  names <- evaluate (Set.fromList (map show [1 .. 150000 :: Int]))
  let gauge = label "gauge" >> replicateM_ 16 (sleep 100 >> performMajorGC)
      worker n = label ("worker-" ++ show n) >> replicateM_ 200 (crunch 8 >> sleep 6)
  together (gauge : map worker [1 .. 3 :: Int])
  print (Set.size names)
