-- Healthy: each capability has one busy thread, and the main thread waits for their results.
import Work

main :: IO ()
main = do
  halves <- forM [0, 1] $ \n -> start (forkOn n) (label ("render-" ++ show n) >> crunch 7000)
  sequence_ halves
