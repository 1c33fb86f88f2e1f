-- Healthy: an ordinary service, with a thread for each request and a lock that is held briefly.
import Work

main :: IO ()
main = do
  hits <- newMVar (0 :: Int)
  forM_ [1 .. 400] $ \n -> do
    _ <- forkIO (request "get" n (crunch 15 >> modifyMVar_ hits (\h -> pure $! h + 1)))
    sleep 3
