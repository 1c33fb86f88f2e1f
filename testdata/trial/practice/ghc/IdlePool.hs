-- Healthy: a pool waits, sometimes for long, for work that comes in bursts.
import Work

main :: IO ()
main = do
  jobs <- newChan
  forM_ [1 .. 8 :: Int] $ \n -> forkIO (label ("pool-" ++ show n) >> forever (join (readChan jobs)))
  label "producer"
  replicateM_ 3 $ do
    sleep 600
    forM_ [1 .. 100] $ \n -> writeChan jobs (request "job" n (crunch 15)) >> sleep 2
