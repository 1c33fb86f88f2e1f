-- Healthy: the log begins when a pool already waits for work.
import Late
import Work

main :: IO ()
main = do
  jobs <- newChan
  forM_ [1 .. 6 :: Int] $ \n -> forkIO (label ("pool-" ++ show n) >> forever (readChan jobs >>= crunch))
  crunch 2000
  restartLog
  replicateM_ 3 $ replicateM_ 60 (writeChan jobs 20 >> sleep 3) >> sleep 500
