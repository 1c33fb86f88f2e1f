-- Healthy: the log begins in the middle of a pipeline's run, while the main thread waits for its end.
import Late
import Work

main :: IO ()
main = do
  parsed <- newEmptyMVar
  checked <- newEmptyMVar
  let source = forM_ [1 .. 400 :: Int] $ \n -> do
        when (n == 100) restartLog
        when (n == 250) (sleep 700)
        crunch 5 >> putMVar parsed n >> sleep 3
      checker = label "checker" >> replicateM_ 400 (takeMVar parsed >>= \n -> crunch 8 >> putMVar checked n)
      sink = label "sink" >> replicateM_ 400 (takeMVar checked >> crunch 4)
  together [source, checker, sink]
