-- Healthy: three thousand workers start at once and serve until the end.
import Work

main :: IO ()
main = do
  jobs <- newEmptyMVar
  forM_ [1 .. 3000 :: Int] $ \n -> forkIO (label ("worker-" ++ show n) >> forever (takeMVar jobs >>= crunch))
  replicateM_ 900 (replicateM_ 4 (putMVar jobs 2) >> sleep 1)
