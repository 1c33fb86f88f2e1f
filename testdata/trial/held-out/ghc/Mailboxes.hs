-- Healthy: actors with no labels each wait on an MVar of their own, which a sleepy scheduler fills.
import Work

main :: IO ()
main = do
  done <- newEmptyMVar
  boxes <- replicateM 20 newEmptyMVar
  forM_ boxes $ \box -> forkIO (forever (takeMVar box >>= crunch >> putMVar done ()))
  replicateM_ 2 $ do
    sleep 900
    forM_ boxes $ \box -> putMVar box 120 >> takeMVar done
