-- Planted: a loop that does not allocate, in a thread with no label, holds up a parallel collection.
import Control.Exception (evaluate)
import Work

main :: IO ()
main = do
  digest <- start (forkOn 0) $ do
    confess
    forM_ [1, 2] $ \seed -> sleep 200 >> evaluate (spin 250000000 seed)
  parser <- start (forkOn 1) $ replicateM_ 700 (timed (crunch 10))
  digest >> parser
