-- Planted: after an idle head, threads with no labels pile up in STM, waiting for replies that never come.
import Control.Concurrent.STM
import Work

main :: IO ()
main = do
  sleep 1000
  batches <- replicateM 250 $ do
    reply <- newTVarIO False
    replicateM_ 40 (forkIO (atomically (readTVar reply >>= check)))
    crunch 25
    sleep 3
    pure reply
  answered <- mapM readTVarIO batches
  putStrLn ("left behind: " ++ show (40 * length (filter not answered)))
